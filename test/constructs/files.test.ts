import { readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { Code, SQLiteMigrationSet, StaticAssetBundle, WorkerApp, WorkerBundle } from "../../src";
import { stagedArtifacts } from "../../src/staging/artifacts";
import { Project, workerSource } from "../support/project";

const BOM = "\ufeff";
const utf16 = (text) => Buffer.from(BOM + text, "utf16le");
/** A module with one function, `add`. */
const WASM = Buffer.from("0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b", "hex");
let project;

beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function staged(build, options) {
  const config = project.synth(build, options);
  const [artifact] = stagedArtifacts(project.stackDir);
  return {
    ...artifact,
    config,
    paths: artifact.files.map(({ path }) => path),
    text: (at) => readFileSync(artifact.files[at].source, "utf8"),
  };
}

const assets = (options) =>
  staged((stack) => new StaticAssetBundle(stack, "Assets", { directory: project.path("public") }), options);
const migrations = () => staged((stack) => new SQLiteMigrationSet(stack, "Set", { directory: project.path("sql") }));
const modules = (main) =>
  staged((stack) => new WorkerBundle(stack, "Bundle", { code: Code.fromDirectory(project.path("dist"), main) }));
const app = (entry = "worker.ts", props = {}) =>
  staged((stack) => new WorkerApp(stack, "Api", { code: Code.fromEntry(project.path(entry)), ...props }));
const inFolder = (folder, ...names) => Object.fromEntries(names.map((name) => [`${folder}/${name}`, name]));

describe("a folder", () => {
  test("publishes nothing private, says what it held back, and takes media types from extensions", () => {
    const secret = [
      ".env",
      ".git/config",
      "a/.npmrc",
      "node_modules/x/index.js",
      "tls.key",
      "app.js.map",
      "prod.tfstate",
      "id_rsa",
    ];
    project.write(inFolder("public", ...secret, "index.html", "a/logo.SVG", "data.unknown", "html"));

    expect(assets().files.map(({ path, mediaType }) => [path, mediaType])).toEqual([
      ["a/logo.SVG", "image/svg+xml"],
      ["data.unknown", "application/octet-stream"],
      ["html", "application/octet-stream"],
      ["index.html", "text/html"],
    ]);
    expect(project.read("cdktf.out/manifest.json")).toMatch(/Not published, as they may be private: .*\.env.*tls\.key/);
  });

  test("has an ignore file that adds to the default rule, however it was saved", () => {
    project.write({ ...inFolder("public", ".env", "a.txt", "b.md", "drafts/c.txt", "app.js.map") });
    project.write({ "public/.takoformignore": `${BOM}*.md\r\n# notes\r\ndrafts/\r\n!*.map\r\n` });

    expect(assets().paths).toEqual(["a.txt", "app.js.map"]);
  });

  test.each([
    ["leads out", "../secret.txt", '"link" is a link that leads out of the folder'],
    ["leads to a private file", ".env", '"link" is a link to something that is not published'],
    ["leads nowhere", "gone", '"link" is a link to nothing'],
    ["loops", ".", '"link" is a loop of links'],
  ])("refuses a link that %s", (_, target, message) => {
    project.write({ ...inFolder("public", "a.txt", ".env"), "secret.txt": "secret" });
    symlinkSync(target, project.path("public/link"));

    expect(assets).toThrow(message);
  });

  test("follows a link that stays inside", () => {
    symlinkSync("v2", project.write(inFolder("public", "v2/a.txt")).path("public/latest"));

    expect(assets().paths).toEqual(["latest/a.txt", "v2/a.txt"]);
  });

  test("publishes nothing through a link that the ignore file keeps out", () => {
    project.write(inFolder("public", "v2/a.txt", "v2/notes.txt", "drafts/b.txt"));
    project.write({ "public/.takoformignore": "drafts/\nv2/notes.txt\n" });
    symlinkSync("v2", project.path("public/latest"));
    expect(assets().paths).toEqual(["latest/a.txt", "v2/a.txt"]);

    symlinkSync("drafts", project.path("public/next"));
    expect(assets).toThrow('"next" is a link to something that is not published');
  });

  test("names every file that the lane cannot carry, and the lane that can", () => {
    const awkward = [".well-known/security.txt", "my photo.png", "東京.txt"];
    project.write(inFolder("public", "fine.txt", ...awkward));

    expect(assets).toThrow(/security\.txt[^]*my photo\.png[^]*東京\.txt[^]*set hostApi to v2/);
    expect(assets({ provider: { hostApi: "v2" } }).paths).toEqual(expect.arrayContaining(awkward));
  });

  test("is refused past a lane's limits", () => {
    project.write(inFolder("public", ...Array.from({ length: 513 }, (_, at) => `${at}.txt`)));
    expect(() => assets({ provider: { hostApi: "v2" } })).toThrow("The number of files is 513, and lane v2 allows 512");

    truncateSync(project.path("public/0.txt"), 2 ** 32);
    expect(assets).toThrow('"0.txt" is larger than');
  });

  test("that is missing, or lacks the main module, is named", () => {
    expect(modules).toThrow(/\[test\/Bundle\] There is no folder .*dist/);
    project.write({ "dist/worker.mjs": workerSource("") });
    expect(modules).toThrow(/no JavaScript module "index.js".*\["worker.mjs"\]/);
    expect(modules("./worker.mjs").mainModule).toBe("worker.mjs");
  });

  test("is staged once for each distinct file, and what is no longer used is removed", () => {
    project.write({ "public/a.txt": "same", "public/b.txt": "same", "public/c.txt": "old" });
    assets();
    project.write({ "public/c.txt": "new" });
    assets();

    expect(readdirSync(`${project.stackDir}/takoform/artifacts`)).toHaveLength(3);
  });
});

describe("migrations", () => {
  test("are the .sql files, in the order of their paths with numbers as numbers", () => {
    project.write(inFolder("sql", "10_c.sql", "2_b.sql", "README.md", "001_a/migration.sql", "meta/journal.json"));

    expect(migrations().paths).toEqual(["001_a/migration.sql", "2_b.sql", "10_c.sql"]);
  });

  test("may have a name that ends in down", () => {
    project.write(inFolder("sql", "1_add_drop_down.sql"));

    expect(migrations().paths).toEqual(["1_add_drop_down.sql"]);
  });

  test("lose a byte order mark and nothing else", () => {
    project.write({ "sql/1.sql": `${BOM}INSERT INTO t VALUES ('東京');\r\n` });

    expect(migrations().text(0)).toBe("INSERT INTO t VALUES ('東京');\r\n");
  });

  test.each([
    ["UTF-16", { "sql/1.sql": utf16("SELECT 1;") }, '"1.sql" is not UTF-8'],
    ["Latin-1", { "sql/1.sql": Buffer.from("SELECT 'é';", "latin1") }, '"1.sql" is not UTF-8'],
    ["a down migration", inFolder("sql", "1_a.up.sql", "1_a.down.sql"), '["1_a.down.sql"] would run like any other'],
    ["the twin of an up migration", inFolder("sql", "1_up.sql", "1_down.sql"), '[test/Set] ["1_down.sql"] would run'],
    ...["-- migrate:down", "-- +goose Down", "-- +migrate Down"].map((marker) => [
      `a section under ${marker}`,
      { "sql/1.sql": `CREATE TABLE t (a);\r\n${marker}\r\nDROP TABLE t;` },
      '["1.sql"] has a down section',
    ]),
    ["an empty file", { "sql/1.sql": `${BOM}\r\n` }, '"1.sql" is empty'],
    ["no SQL at all", inFolder("sql", "README.md"), "has no .sql file"],
  ])("refuse %s", (_, files, message) => {
    project.write(files);
    expect(migrations).toThrow(message);
  });
});

describe("Code.fromEntry", () => {
  const SOURCE = {
    "index.ts": [
      'import { greet } from "greeter";',
      'import page from "./page.html";',
      'import math from "./my math.wasm";',
      "const { exports } = await WebAssembly.instantiate(math);",
      "class Router { fetch = (): Response => new Response(greet(page) + exports.add(1, 2)); queue = () => {} }",
      "export default new Router();",
      "",
    ].join("\n"),
    "page.html": "<p>東京</p>",
    "my math.wasm": WASM,
    "node_modules/greeter/index.js": "exports.greet = (text) => `Hello,\n${text}`;",
  };
  const handlersOf = ({ config }) => Object.values(config.resource.takoform_worker_version)[0].handlers;
  const under = (folder, change = (text) => text) =>
    Object.fromEntries(
      Object.entries(SOURCE).map(([path, text]) => [`${folder}/${path}`, /\.[jt]s$/.test(path) ? change(text) : text]),
    );

  test("bundles TypeScript, packages, text and Wasm, and finds handlers that are built at run time", () => {
    project.write(SOURCE);
    const built = app("index.ts");

    expect(built.files.map(({ mediaType }) => mediaType)).toEqual([
      "application/wasm",
      "application/javascript+module",
    ]);
    expect(handlersOf(built)).toEqual(["fetch", "queue"]);
  });

  test("finds the handlers of unminified code whose file is named like the keyword", () => {
    const code = Code.fromEntry(project.write({ "exporter.ts": workerSource("") }).path("exporter.ts"), {
      minify: false,
    });

    expect(handlersOf(app("exporter.ts", { code }))).toEqual(["fetch", "scheduled", "queue"]);
  });

  test("gives the same digest in any folder, and with CRLF and a byte order mark", () => {
    project.write({ ...under("one"), ...under("deep/東京 two", (text) => BOM + text.replaceAll("\n", "\r\n")) });
    const digests = (entry) => app(entry).files.map(({ path, digest }) => [path, digest]);

    expect(digests("deep/東京 two/index.ts")).toEqual(digests("one/index.ts"));
  });

  test.each([
    ["a missing file", {}, "There is no file"],
    ["a syntax error", { "worker.ts": "export default {\n  fetch( {\n};" }, /worker\.ts:3:1/],
    ["a Node module", { "worker.ts": 'import "node:fs";' }, 'Could not resolve "node:fs"'],
    ["UTF-16", { "worker.ts": utf16(workerSource("")) }, "is not UTF-8"],
    [
      "an import in Latin-1",
      { "worker.ts": 'export * from "./b";', "b.ts": Buffer.from('export const a = "é";', "latin1") },
      'b.ts" is not UTF-8',
    ],
    ["an inherited handler", { "worker.ts": "export default new (class { fetch() {} })();" }, "inherits fetch"],
    ["no handler", { "worker.ts": "export const fetch = () => 1;" }, "none of the handlers"],
    [
      "code that throws as it loads",
      { "worker.ts": "export default { fetch: process.env.A };" },
      /process is not defined.*list them in handlers/,
    ],
  ])("refuses %s", (_, files, message) => {
    project.write(files);
    expect(() => app()).toThrow(message);
  });

  test("writes the Env type, but never over a file of the user's", () => {
    project.write({ "worker.ts": workerSource("") });
    app("worker.ts", { vars: { "a.b": { n: [1, "x"] } }, secrets: [{ name: "KEY" }] });
    expect(project.read("worker.env.d.ts")).toContain(
      'export interface Env {\n  readonly "a.b": { readonly "n": readonly (number | string)[] };\n  readonly "KEY": string;\n}',
    );

    project.write({ "worker.env.d.ts": "// mine" });
    expect(() => app()).toThrow("was not written by synth");
    expect(project.read("worker.env.d.ts")).toBe("// mine");
  });
});
