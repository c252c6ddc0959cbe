import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment, ROOT, run, succeeds } from "../support/programs";

/** A temporary folder with the files that a commit of the work tree would have. */
export async function copyWorkTree() {
  const copy = mkdtempSync(join(tmpdir(), "takoform-source-"));
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { stdout } = await succeeds(run("git", list, { cwd: ROOT }));
  for (const file of stdout.split("\0").filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(copy, file));
  }
  return copy;
}

/**
 * Builds the packages in a copy, since other tests are using lib/. TAKOFORM_TEST_DIST names a dist folder to test
 * instead.
 */
export async function buildPackages() {
  if (process.env.TAKOFORM_TEST_DIST) return { ...packagesIn(process.env.TAKOFORM_TEST_DIST), remove() {} };
  const cwd = await copyWorkTree();
  const copyModules = (...flags) => run("cp", ["-a", ...flags, join(ROOT, "node_modules"), cwd]);
  if ((await copyModules("--link")).code !== 0) await succeeds(copyModules());
  for (const task of ["compile", "package-all"]) {
    await succeeds(run("npx", ["projen", task], { cwd, env: cleanEnvironment() }));
  }
  return { ...packagesIn(join(cwd, "dist")), remove: () => rmSync(cwd, { recursive: true, force: true }) };
}

function packagesIn(dist) {
  const find = (folder, ending) =>
    join(
      dist,
      folder,
      readdirSync(join(dist, folder)).find((name) => name.endsWith(ending)),
    );
  return { dist, tarball: find("js", ".tgz"), wheel: find("python", ".whl") };
}
