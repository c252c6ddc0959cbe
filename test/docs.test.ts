import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as takoform from "../src";
import { ROOT, run, succeeds } from "./support/programs";
import { Project } from "./support/project";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");

/** What an example that imports nothing takes for granted. */
const CONTEXT = `
import { TerraformOutput, TerraformStack, PgBackend } from "cdktf";
import { Construct } from "constructs";
import { ${Object.keys(takoform).join(", ")} } from "cdktf-takoform";
declare const stack: TerraformStack;
declare const code: Code;
`;

test("every TypeScript example in the docs compiles", async () => {
  const examples = PAGES.flatMap((page) =>
    Array.from(read(page).matchAll(/^```ts\n([^]*?)^```/gm), ([, text], index) => [
      `${page}.${index}.ts`,
      text.includes("import ") ? text : CONTEXT + text,
    ]),
  );
  const project = new Project()
    .install(null)
    .write({ ...Object.fromEntries(examples), "tsconfig.json": read("examples/tsconfig.json") });
  try {
    expect(examples.length).toBeGreaterThan(10);
    await succeeds(run("tsc", ["--project", "."], { cwd: project.dir, env: project.env }));
  } finally {
    project.remove();
  }
});

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const anchors = (file) =>
    Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)).filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, file)) || (anchor && !anchors(file).includes(anchor));
    },
  );

  expect(broken.map(([link]) => link)).toEqual([]);
});
