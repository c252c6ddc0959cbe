import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { REBUILD, SHOP } from "./samples";

const ROOT = join(__dirname, "..", "..");
const folder = mkdtempSync(join(tmpdir(), "bundle-"));
beforeAll(() => cpSync(join(ROOT, "lib", "plugin-bundle"), folder, { recursive: true }));
afterAll(() => rmSync(folder, { recursive: true }));

test("a copy of the plugin's folder has all that the check needs, and SQLite loads only for a drop", async () => {
  await build({
    entryPoints: [join(ROOT, "src", "migrations", "data-loss.ts")],
    outfile: join(folder, "check.cjs"),
    bundle: true,
    platform: "node",
    alias: { "node-sqlite3-wasm": "./sqlite.cjs" },
    external: ["./sqlite.cjs"],
  });
  const script = `
    const [first, ...pending] = process.argv.slice(1).map((text) => ({ path: "a.sql", text }));
    for (const file of pending) {
      const problems = require("./check.cjs").dataLossProblems({ files: [first, file], applied: 1, allowed: [] });
      console.log(problems.length, require.resolve("./sqlite.cjs") in require.cache);
    }`;
  const texts = [SHOP, "ALTER TABLE users DROP name;", REBUILD];
  const env = { ...process.env, FORCE_COLOR: "0" };
  expect(execFileSync(process.execPath, ["-e", script, ...texts], { cwd: folder, env }).toString()).toBe(
    "0 false\n1 true\n",
  );
});

test("the plugin's notices have the licence of SQLite's build", () => {
  expect(readFileSync(join(folder, "LICENSES.txt"), "utf8")).toContain("node-sqlite3-wasm (MIT)");
});
