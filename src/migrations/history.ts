import { readFileSync } from "node:fs";
import { show } from "../forms/grammars";
import { sha256 } from "../forms/json";

export interface AppliedMigration {
  readonly path: string;
  readonly digest: string;
}

/** Says how a set of files does anything to applied history but add to its end. `source` is a file's place on disk. */
export function historyProblem(
  applied: readonly AppliedMigration[],
  files: readonly (AppliedMigration & { source: string })[],
): string | undefined {
  const index = applied.findIndex(({ path, digest }, at) => files[at]?.path !== path || files[at].digest !== digest);
  if (index < 0) return undefined;
  const [was, now] = [applied[index], files[index]];
  const name = show(was.path);
  if (!files.some(({ path }) => path === was.path)) {
    return `The applied migration ${name} is gone. Restore it; to undo it, add a new migration.`;
  }
  if (now.path !== was.path) {
    const last = show(applied[applied.length - 1].path);
    return `${show(now.path)} sorts before the applied migration ${name}. Rename it to sort after ${last}.`;
  }
  const lines = readFileSync(now.source, "utf8").split(/\r?\n/);
  const ending = ["\n", "\r\n"].find((each) => `sha256:${sha256(lines.join(each))}` === was.digest);
  if (ending === undefined) {
    return `The applied migration ${name} was edited. Restore it, and put the change in a new migration.`;
  }
  return (
    `Only the line endings of the applied migration ${name} changed. Save it with ${ending === "\n" ? "LF" : "CRLF"} ` +
    'again, and add "*.sql -text" to .gitattributes so that Git leaves them alone.'
  );
}
