import { readdirSync, symlinkSync, truncateSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { Code, SQLiteMigrationSet, StaticAssetBundle, WorkerApp, WorkerBundle } from "../../src";
import { stagedArtifacts } from "../../src/staging/artifacts";
import { succeeds } from "../support/programs";
import { Project, workerSource } from "../support/project";

const BOM = "\ufeff";
const utf16 = (text) => Buffer.from(BOM + text, "utf16le");
/** The lane that carries any path. */
const V2 = { provider: { hostApi: "v2" } };
let project;

beforeEach(() => (project = new Project()));
afterEach(() => {
  jest.restoreAllMocks();
  project.remove();
});

function staged(build, options) {
  project.synth(build, options);
  const [artifact] = stagedArtifacts(project.stackDir);
  return {
    ...artifact,
    paths: artifact.files.map(({ path }) => path),
  };
}

const assets = (options) =>
  staged((stack) => new StaticAssetBundle(stack, "Assets", { directory: project.path("public") }), options);
const migrations = () => staged((stack) => new SQLiteMigrationSet(stack, "Set", { directory: project.path("sql") }));
const modules = (main) =>
  staged((stack) => new WorkerBundle(stack, "Bundle", { code: Code.fromDirectory(project.path("dist"), main) }));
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

    expect(() => assets({ provider: { hostApi: "v1beta1" } })).toThrow(
      /security\.txt[^]*my photo\.png[^]*東京\.txt[^]*set hostApi to v2/,
    );
    expect(assets().paths).toEqual(expect.arrayContaining(awkward));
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

const assetsOf = (folder) =>
  staged((stack) => new StaticAssetBundle(stack, "Assets", { directory: project.path(folder) }), V2).paths;
const published = (rules) => {
  if (rules !== undefined) project.write({ "public/.takoformignore": rules });
  return assetsOf("public");
};

describe("a ! rule", () => {
  const PRIVATE = [".env", ".git/config", ".hidden.json", "tls.key", "app.js.map", "credentials.json", "_worker.js"];
  beforeEach(() => {
    project.write(inFolder("public", "index.html", ...["a.js", ...PRIVATE].map((name) => `site/${name}`)));
    project.write({ "public/site/state.json": '{"version": 4, "terraform_version": "1.15.5"}' });
  });

  test.each([
    ["!*", ["index.html", "site/a.js"]],
    ["!**", ["index.html", "site/a.js"]],
    ["!.*", ["index.html", "site/a.js"]],
    ["!*.*", ["index.html", "site/a.js"]],
    ["!site", ["index.html", "site/a.js"]],
    ["*\n!site/\n!site/**", ["site/a.js"]],
    ["/*\n!/site", ["site/a.js"]],
    ["*\n!*/\n!*.js\n!*.json", ["site/a.js"]],
    ["!app.*\n!tls*", ["index.html", "site/a.js"]],
    ["!tls.key\n*.key\n!*", ["index.html", "site/a.js"]],
  ])("that is broad publishes nothing private: %j", (rules, paths) => {
    expect(published(rules)).toEqual(paths);
    expect(project.read("cdktf.out/manifest.json")).toMatch(/Not published, as they may be private: .*site\/_worker/);
  });

  test.each([
    ["!*.map", "app.js.map"],
    ["!site/**/*.js.map", "app.js.map"],
    ["!tls.key\n!*", "tls.key"],
    ["!./site/credentials.json", "credentials.json"],
    ["!.hidden.json", ".hidden.json"],
    ["!state.json", "state.json"],
    ["!.git/", ".git/config"],
  ])("that gives a name or an extension publishes only that: %j", (rules, name) => {
    expect(published(rules)).toEqual(["index.html", "site/a.js", `site/${name}`].sort());
  });
});

describe("ignore files", () => {
  const SITE = ["a.md", "drafts/b.txt", "index.html", "sub/c.md", "sub/drafts/d.txt"];
  const without = (...paths) => SITE.filter((path) => !paths.includes(path));
  beforeEach(() => project.write(inFolder("public", ...SITE)));

  test.each([
    ["./drafts", without("drafts/b.txt")],
    ["./drafts/", without("drafts/b.txt")],
    ["sub//./drafts", without("sub/drafts/d.txt")],
    ["# notes\rdrafts\r*.md\r", ["index.html"]],
    ["  drafts\t\n\t*.md \u00a0", ["index.html"]],
    ["*.md\n!./a.md", without("sub/c.md")],
  ])("apply %j", (rules, paths) => expect(published(rules)).toEqual(paths));

  test("match a name in either Unicode form", () => {
    project.write(inFolder("public", "cafe\u0301.txt", "\u00fcber.txt"));
    expect(published("caf\u00e9.txt\nu\u0308ber.txt")).toEqual(SITE);
  });

  test.each([
    ["sub\\drafts", "has a backslash. Separate folders with /"],
    ["../public/drafts", 'has ".."'],
    ["C:/site/drafts", "is an absolute path"],
    ["*.{md,txt}", "has a list in braces"],
    ["drafts # not yet", "ends in a comment"],
    ['"drafts"', "is in quotes"],
    ["public/drafts", "repeats the name of the folder"],
  ])("refuse %j, which would match nothing", (rule, problem) => {
    expect(() => published(`# first\n${rule}`)).toThrow(
      `line 2 of ${project.path("public/.takoformignore")} ${problem}`,
    );
  });

  test("refuse UTF-16", () => expect(() => published(utf16("drafts"))).toThrow("Save it as UTF-8"));

  test.each([
    [{ "": "public/drafts\n*.md" }, ["index.html", "sub/drafts/d.txt"]],
    [{ "": "/drafts\n/a.md" }, SITE],
    [{ "": "drafts/\n*.md", "public/sub": "!drafts\n!c.md" }, without("a.md", "drafts/b.txt")],
    [{ "public/sub": "*.md\n/drafts" }, without("sub/c.md", "sub/drafts/d.txt")],
    [{ "": "*.md", public: "!sub" }, without("a.md", "sub/c.md")],
    [{ public: "drafts/\n!drafts/b.txt", "public/drafts": "!*" }, without("drafts/b.txt", "sub/drafts/d.txt")],
    [{ "": "/*\n!/public", public: "sub/*\n!sub/c.md" }, without("sub/drafts/d.txt")],
  ])("above and below the folder apply as in Git: %j", (rules, paths) => {
    for (const [folder, text] of Object.entries(rules)) project.write({ [`${folder}/.takoformignore`]: text });
    const git = (...args) => execFileSync("git", args, { cwd: project.dir, stdio: "pipe" }).toString();
    git("init");
    const listed = git("-C", "public", "ls-files", "--others", "--exclude-per-directory=.takoformignore").split("\n");

    expect(published()).toEqual(paths);
    expect(listed.filter((path) => SITE.includes(path))).toEqual(paths);
  });

  test("apply by either path to a folder that is a link", () => {
    symlinkSync("public", project.write({ ".takoformignore": "public/drafts\ncurrent/sub" }).path("current"));
    expect(assetsOf("current")).toEqual(["a.md", "index.html"]);
  });

  test("that leave out the whole folder are refused", () => {
    project.write({ ".takoformignore": "public/" });
    expect(published).toThrow(/The rule "public\/" on line 1 of .* leaves out all of .*public\. Remove the rule/);
  });

  test("of the project apply their names to a folder outside it", () => {
    project.write({ "infra/.takoformignore": "*.md\n/drafts" });
    jest.spyOn(process, "cwd").mockReturnValue(project.path("infra"));
    expect(published()).toEqual(without("a.md", "sub/c.md"));
  });

  test("include a framework's .assetsignore, for assets only", () => {
    project.write({ "public/.assetsignore": "drafts\nindex.js", "public/index.js": workerSource("") });
    expect(published()).toEqual(["a.md", "index.html", "sub/c.md"]);

    project.write({ "dist/.assetsignore": "index.js", "dist/index.js": workerSource("") });
    expect(modules().paths).toEqual(["index.js"]);
  });
});

describe("assets", () => {
  test.each([
    ["databases", ["db.sqlite", "db.sqlite-wal", "db.sqlite-shm", "a.sqlite3-journal", "app.db", "app.db-wal"]],
    ["dumps and logs", ["dump.sql", "dump.sql.gz", "prod.dump", "dump.rdb", "db.sqlite.old", "npm-debug.log"]],
    ["plans", ["tfplan", "prod.tfplan", "tfplan.json", "main.tf", "cdk.tf.json"]],
    ["credentials", ["credentials", "credentials.json", "service-account.json", "secrets.yaml", "AuthKey.p8"]],
    ["settings", ["a/wrangler.toml", "a/wrangler.jsonc", "a/package.json", ".dev.vars", "Dockerfile"]],
    ["source and its maps", ["app.js.map.gz", "app.js.map.br", "api.ts", "page.tsx", "config.php"]],
    ["SvelteKit's server", ["_worker.js", "_worker.js.map", "_routes.json", "_headers"]],
    ["Nitro's server", ["_worker.js/index.js", "_worker.js/chunks/routes/index.mjs", "nitro.json", "_redirects"]],
  ])("hold back %s", (_, paths) => {
    project.write(inFolder("public", "index.html", ...paths));
    expect(published()).toEqual(["index.html"]);
  });

  test.each([
    ["a database", "SQLite format 3\0"],
    ["a key", "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA"],
    ["a service account", '{"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY-----"}'],
    ["a plan as JSON", '{"format_version":"1.2","terraform_version":"1.15.5"}'],
  ])("hold back %s under any name", (_, content) => {
    project.write({ "public/index.html": "", "public/data.txt": content });
    expect(published("!*.txt")).toEqual(["index.html"]);
  });

  test("hold back a plan that Terraform saved, under any name", async () => {
    project.write({ "public/index.html": "" }).synth(() => {});
    await succeeds(project.tf("plan", `-out=${project.path("public/plan.out")}`));
    expect(published()).toEqual(["index.html"]);
  });

  test("include a database or a source file that a rule asks for by its extension", () => {
    project.write({ "public/atlas.sqlite": "SQLite format 3\0" });
    project.write(inFolder("public", "demo.ts", "page.tsx"));
    expect(published("!*.sqlite\n!*.ts")).toEqual(["atlas.sqlite", "demo.ts"]);
  });

  test("include the innocent files of a site", () => {
    const paths = [
      ...["worker.js", "sw.js", "js/server.js", "js/db.js", "app.js.gz", "manifest.json", "sitemap.xml", "main.py"],
      ...["server/index.html", "server/index.js", "functions/util.js", "api/console.log/index.html", "plan.pdf"],
      ...["credentials/index.html", "secrets.html", "tfplan.html", "_app/version.json", "app.wasm", "press.zip"],
    ];
    project.write({ ...inFolder("public", ...paths), "public/video/0.ts": Buffer.of(0x47, 0x40, 0x00, 0x10, 0xff) });
    project.write({ "public/keys.html": "<pre>-----BEGIN PRIVATE KEY-----</pre>" });
    expect(published()).toEqual([...paths, "keys.html", "video/0.ts"].sort());
  });

  test.each([
    ["a project", ["package.json", "src/server.js"], '["package.json"]', "dist"],
    ["a Wrangler project", ["wrangler.toml", "worker.js"], '["wrangler.toml"]', "dist"],
    ["Astro's build", ["server/entry.mjs", "client/index.html"], '["server"]', "client"],
    ["SvelteKit's build", ["handler.js", "server/chunks/index.js-Bq1.js", "client/a.js"], '["server"]', "client"],
    ["Nitro's build", ["server/index.mjs", "public/a.txt"], '["server"]', "public"],
    ["a build in a subfolder", ["app/server/main.js", "app/browser/a.js"], '["server"]', "app/browser"],
  ])("refuse %s, whatever a broad rule says", (_, paths, signs, better) => {
    project.write(inFolder("public", ...paths));
    for (const rules of ["", "*\n!*/\n!*.js"]) {
      expect(() => published(rules)).toThrow(`holds ${signs}, so it looks like a project or a server's build`);
      expect(published).toThrow(`such as ${project.path("public", better)}.`);
    }
  });

  test("refuse Pages Functions until a rule names their folder", () => {
    project.write({ "public/index.html": "", "public/functions/api/a.js": "export function onRequestGet() {}" });
    expect(published).toThrow('holds ["functions"]');
    expect(published("functions/")).toEqual(["index.html"]);
  });

  test("may be an installed package", () => {
    project.write(inFolder("node_modules/ui", "package.json", "ui.js"));
    expect(assetsOf("node_modules/ui")).toEqual(["ui.js"]);
  });

  test("refuse the CDKTF project, even if a rule names its settings", () => {
    project.write({ ...inFolder("public", "cdktf.json", "main.js", "index.html") });
    expect(() => published("cdktf.json")).toThrow(/public is a CDKTF project.*Move the site to a folder of its own/);
  });

  test("refuse a CDKTF project among them until a rule leaves it out", () => {
    project.write(inFolder("public", "infra/cdktf.json", "infra/main.js", "index.html"));
    expect(published).toThrow(/infra is a CDKTF project.*List it in \.takoformignore/);
    expect(published("infra")).toEqual(["index.html"]);
  });

  describe("beside the Worker's entry", () => {
    const deploy = (entry) => {
      project.write({ "public/index.html": "", [`public/${entry}`]: workerSource("") });
      const props = {
        code: Code.fromEntry(project.path("public", entry)),
        assets: { directory: project.path("public") },
      };
      project.synth((stack) => new WorkerApp(stack, "Api", props));
      const { files } = stagedArtifacts(project.stackDir).find(({ kind }) => kind === "StaticAssetBundle");
      return files.map(({ path }) => path);
    };

    test.each(["api/main.js", "api/main.ts"])("are refused until a rule leaves out %s", (entry) => {
      expect(() => deploy(entry)).toThrow(`holds the Worker's own code, "${entry}"`);
      project.write({ "public/.takoformignore": "api/" });
      expect(deploy(entry)).toEqual(["index.html"]);
    });

    test("are published without it if it is _worker.js", () => expect(deploy("_worker.js")).toEqual(["index.html"]));
  });
});

test("code keeps its server's files and its SQL, but no data or credentials", () => {
  const kept = ["_worker.js", "package.json", "queries/all.sql", "server/index.js"];
  project.write(inFolder("dist", ...kept, "db.sqlite", "tfplan", "credentials.json", "wrangler.json", ".dev.vars"));

  expect(modules("_worker.js").paths).toEqual(kept);
});

describe("migrations", () => {
  test("include SQL whose path would be private among assets", () => {
    const paths = ["1_dump.sql", "2.db/migration.sql", "3_credentials.sql", "server/4.sql"];
    project.write(inFolder("sql", ...paths, "package.json", "._1_dump.sql"));
    project.write({ "sql/.assetsignore": "*.sql", "sql/.takoformignore": "!*.sql" });

    expect(migrations().paths).toEqual(paths);
  });

  test.each(["*.sql", "seeds/"])("are never left out by the project's rule %j", (rule) => {
    project.write({ ...inFolder("sql", "seeds/2.sql", "README.md"), ".takoformignore": `*.md\n${rule}` });
    expect(migrations).toThrow(/on line 2 of .* out of the migrations, which only .*sql\/\.takoformignore may do/);

    project.write({ ".takoformignore": "*.md\nseeds/", "sql/1.sql": "SELECT 1;", "sql/.takoformignore": "./seeds" });
    expect(migrations().paths).toEqual(["1.sql"]);
  });
});
