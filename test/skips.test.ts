import { join } from "node:path";
import config from "../jest.config";
import { ROOT, run, succeeds } from "./support/programs";
import { Project } from "./support/project";

test("a run ends with what was skipped and why", async () => {
  const project = new Project().write({
    "a.test.ts": `import { skippedFor, withGoProvider } from ${JSON.stringify(join(ROOT, "test/support/skips"))};
      skippedFor(false).test("runs", () => {});
      withGoProvider.describe("a suite", () => test.each([1, 2])("case %s", () => {}));
      withGoProvider.test("a test", () => {});
      test.skip("a bare skip", () => {});`,
  });
  const settings = JSON.stringify({ ...config, rootDir: ROOT, roots: [project.dir] });
  try {
    const { stderr } = await succeeds(run("jest", ["-i", "--config", settings], { cwd: ROOT, env: project.env }));

    expect(
      stderr
        .replace(/\.\.\/.*\//g, "")
        .split("\n\n")
        .at(-1)
        .split("\n"),
    ).toEqual([
      "Skipped, because TAKOFORM_GO_PROVIDER does not give the path of the Go provider 2.1.1:",
      "  a.test.ts: a suite",
      "  a.test.ts: a test",
      "Skipped, because the test file has a .skip, .todo or .only:",
      "  a.test.ts: a bare skip",
      "",
    ]);
  } finally {
    project.remove();
  }
});
