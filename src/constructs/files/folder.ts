import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { Annotations } from "cdktf";
import { IConstruct } from "constructs";
import ignore from "ignore";
import { show } from "../../forms/grammars";
import { LANES } from "../../forms/lanes";
import { utf8Bytes } from "./text-file";

const IGNORE_FILE = ".takoformignore";

/** What is never published unless the ignore file asks for it with `!`. */
const PRIVATE = [
  ...[".*", "!.well-known", "node_modules", "cdktf.out", "__pycache__", "Thumbs.db", "desktop.ini"],
  ...["*.env", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ecdsa*", "id_ed25519*"],
  ...["*.tfstate", "*.tfstate.*", "*.tfvars", "*.tfvars.json", "*.map", "*~", "*.swp", "*.bak"],
];

const MAX_FILES = Math.max(...LANES.flatMap((lane) => Object.values(lane.artifacts.maxFiles)));
const MAX_FILE_BYTES = Math.max(...LANES.map((lane) => lane.artifacts.maxFileBytes));

export interface FolderFile {
  /** From the top of the folder, with forward slashes. */
  readonly path: string;
  readonly bytes: Buffer;
}

/** Reads the files to publish from a folder, in an order that is the same everywhere. */
export function readFolder(construct: IConstruct, folder: string): FolderFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`There is no folder ${resolve(folder)}. Create or build it, or correct the path.`);
  }
  const root = realpathSync(folder);
  const ignoreFile = join(root, IGNORE_FILE);
  const own = existsSync(ignoreFile) ? utf8Bytes(ignoreFile, readFileSync(ignoreFile)).toString() : "";
  const [rules, ownRules] = [ignore().add(PRIVATE).add(own), ignore().add(own)];
  const sources = new Map<string, string>();
  const withheld: string[] = [];

  const walk = (directory: string, prefix: string, ancestors: readonly string[]) => {
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const path = prefix + entry.name;
      const source = join(directory, entry.name);
      const written = asRuleSees(path, entry);
      if (rules.ignores(written)) {
        if (path !== IGNORE_FILE && !ownRules.ignores(written)) withheld.push(written);
        continue;
      }
      // Behind a link to a folder an entry has a second path, and a rule may name that one.
      if (rules.ignores(asRuleSees(pathFrom(root, source), entry))) continue;
      const file = entry.isSymbolicLink() ? followLink(root, source, path, rules) : source;
      const stats = statSync(file);
      if (stats.isDirectory() && !ancestors.includes(file)) walk(file, `${path}/`, [...ancestors, file]);
      else if (!stats.isFile()) refuse(path, "is a loop of links, or no ordinary file");
      else if (stats.size > MAX_FILE_BYTES)
        refuse(path, `is larger than the ${MAX_FILE_BYTES} bytes that any lane allows`);
      else if (sources.set(path, file).size > MAX_FILES)
        refuse(folder, `has more than the ${MAX_FILES} files that any lane allows`);
    }
  };
  walk(root, "", [root]);

  if (withheld.length > 0) {
    Annotations.of(construct).addInfo(
      `Not published, as they may be private: ${withheld.join(", ")}. To publish one, list it in ${IGNORE_FILE} after a "!".`,
    );
  }
  // macOS may hand back names in another Unicode form than the one that links to them use.
  const files = [...sources].map(([path, file]) => ({ path: path.normalize(), bytes: readFileSync(file) }));
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function followLink(root: string, link: string, path: string, rules: ignore.Ignore): string {
  if (!existsSync(link)) refuse(path, "is a link to nothing");
  const target = realpathSync(link);
  const inside = pathFrom(root, target);
  if (inside.split("/")[0] === ".." || isAbsolute(inside)) refuse(path, "is a link that leads out of the folder");
  if (inside !== "" && rules.ignores(asRuleSees(inside, statSync(target)))) {
    refuse(path, "is a link to something that is not published");
  }
  return target;
}

function pathFrom(root: string, file: string): string {
  return relative(root, file).split(sep).join("/");
}

/** A rule such as `drafts/` matches only a path that ends in a slash. */
function asRuleSees(path: string, entry: { isDirectory(): boolean }): string {
  return entry.isDirectory() ? `${path}/` : path;
}

function refuse(path: string, problem: string): never {
  throw new Error(`${show(path)} ${problem}. Change that, or list what should stay out in ${IGNORE_FILE}.`);
}
