import { posix } from "node:path";

const UNDO = "down|downgrade|undo|rollback|revert";
const FORWARD = ["up", "upgrade", "do", "deploy", "apply", "forward"];

/** Names that no forward migration has, each with the ignore rule for all of its kind. */
const UNDO_NAMES: [name: RegExp, rule: string][] = [
  [new RegExp(`^(${UNDO})\\.sql$`, "i"), "$1.sql"], // Diesel
  [new RegExp(`^.*\\.(${UNDO})\\.sql$`, "i"), "*.$1.sql"], // golang-migrate, sqlx, yoyo, Postgrator
  [/^\d[\d.]*\.undo\..*$/i, "*.undo.*"], // Postgrator, with a description
  [/^U\d[\d._]*__.*$/, "U[0-9]*__*.sql"], // Flyway
];

const UNDO_FOLDER = new RegExp(`^(${UNDO})s?$`, "i");
const UNDO_WORD = new RegExp(`(?<=^|[._-])(?:${UNDO})(?=[._-])`, "gi");

/** The .takoformignore rule that leaves a file out, if its path marks it as an undo script among all the `paths`. */
export function undoFileRule(path: string, paths: readonly string[]): string | undefined {
  const name = posix.basename(path);
  const known = UNDO_NAMES.find(([pattern]) => pattern.test(name));
  return folderRule(path, paths) ?? (known ? name.replace(...known) : twinRule(path, paths));
}

function folderRule(path: string, paths: readonly string[]): string | undefined {
  let parent = "";
  for (const name of path.split("/").slice(0, -1)) {
    const folder = `${parent}${name}/`;
    // Sqitch keeps deploy/, revert/ and verify/ side by side.
    const verifies = name === "verify" && paths.some((other) => other.startsWith(`${parent}deploy/`));
    if (verifies || UNDO_FOLDER.test(name)) return exactRule(folder);
    parent = folder;
  }
  return undefined;
}

/** A word such as "down" elsewhere in a name counts only beside a twin that has "up" in its place, or lacks it. */
function twinRule(path: string, paths: readonly string[]): string | undefined {
  const name = posix.basename(path);
  const isInSet = (twin: string) => paths.some((other) => other.toLowerCase() === twin.toLowerCase());
  for (const { 0: word, index } of name.matchAll(UNDO_WORD)) {
    const before = path.slice(0, path.length - name.length + index);
    const after = name.slice(index + word.length);
    const hasForwardTwin = (start: string) => FORWARD.some((forward) => isInSet(start + forward + after));
    if (hasForwardTwin(before)) {
      // db-migrate ends every name in -up.sql or -down.sql. A wide rule must not also hide "2_add_drop_down.sql".
      const ending = name.slice(index - 1);
      const alike = paths.filter((other) => other.endsWith(ending));
      const wide =
        index > 0 && after === ".sql" && alike.every((other) => hasForwardTwin(other.slice(0, -(word + after).length)));
      return wide ? `*${ending}` : exactRule(path);
    }
    if (isInSet(index > 0 ? before.slice(0, -1) + after : before + after.slice(1))) return exactRule(path);
  }
  return undefined;
}

function exactRule(path: string): string {
  return `/${path.replace(/[[\]*?\\]/g, "\\$&")}`;
}
