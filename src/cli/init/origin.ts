import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { execute } from "../execute";
import { readJsonFile } from "../json-file";
import { MANIFEST, PACKAGE_FOLDER } from "../package";
import { FROM_WHEEL } from "../wheel";

/** Prints where pip got the package from (PEP 610), or nothing if that was an index. */
const ASK_PYTHON = `from importlib.metadata import distribution
print(distribution("${MANIFEST.name}").read_text("direct_url.json") or "{}")`;

/** How package.json names cdktf-takoform: as given, or else as this copy was installed. */
export function npmDependency(given?: string): string {
  if (given?.endsWith(".whl")) throw new Error(`${given} is a wheel. Add --language python, or name the npm tarball.`);
  if (given) return isUrl(given) ? given : `file:${existing(given)}`;
  if (FROM_WHEEL) throw new Error("A TypeScript project needs the npm package. Name it with --package.");
  const modules = dirname(PACKAGE_FOLDER);
  const record = join(modules, ".package-lock.json");
  const { packages = {} } = existsSync(record)
    ? readJsonFile<{ packages?: Record<string, { resolved?: string }> }>(record)
    : {};
  const resolved = packages[`node_modules/${basename(PACKAGE_FOLDER)}`]?.resolved ?? `file:${PACKAGE_FOLDER}`;
  return resolved.replace(/^file:(.*)/, (_, path: string) => `file:${resolve(modules, "..", path)}`);
}

/** The line of requirements.txt: as given, or else as the current Python has it installed. */
export async function pipRequirement(given?: string): Promise<string> {
  if (given && !given.endsWith(".whl")) {
    throw new Error(`${given} is not a wheel. Name the .whl file that "npx projen package-all" puts in dist/python.`);
  }
  if (given) return `${MANIFEST.name} @ ${isUrl(given) ? given : pathToFileURL(existing(given))}`;
  const answer = await execute("python", ["-c", ASK_PYTHON]).catch(() => undefined);
  if (!answer?.ok) {
    throw new Error(
      `python does not have ${MANIFEST.name}. Activate its environment, or name the wheel with --package.`,
    );
  }
  const { url } = JSON.parse(answer.stdout) as { url?: string };
  return url ? `${MANIFEST.name} @ ${url}` : MANIFEST.name;
}

/** A scheme has two letters or more, unlike a Windows drive. */
function isUrl(spec: string): boolean {
  return /^([a-z][a-z+]+:|git@)/.test(spec);
}

function existing(path: string): string {
  if (!existsSync(path)) throw new Error(`There is no ${resolve(path)}. Correct --package.`);
  return resolve(path);
}
