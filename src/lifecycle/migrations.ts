import { readFileSync } from "node:fs";
import { LocalArtifact } from "../forms/artifact";
import { show } from "../forms/grammars";
import { sha256 } from "../forms/json";

export interface AppliedMigration {
  readonly path: string;
  readonly digest: string;
}

export function historyOf(artifact: LocalArtifact | undefined): AppliedMigration[] | null {
  return artifact?.files.map(({ path, digest }) => ({ path, digest })) ?? null;
}

/** Refuses a set that does anything to applied history but add to its end. */
export function checkHistory(applied: readonly AppliedMigration[], { files }: LocalArtifact): void {
  const index = applied.findIndex(({ path, digest }, at) => files[at]?.path !== path || files[at].digest !== digest);
  if (index < 0) return;
  const [was, now] = [applied[index], files[index]];
  const name = show(was.path);
  if (!files.some(({ path }) => path === was.path)) {
    throw new Error(`The applied migration ${name} is gone. Restore it; to undo it, add a new migration.`);
  }
  if (now.path !== was.path) {
    const last = show(applied[applied.length - 1].path);
    throw new Error(`${show(now.path)} sorts before the applied migration ${name}. Rename it to sort after ${last}.`);
  }
  const lines = readFileSync(now.source, "utf8").split(/\r?\n/);
  const ending = ["\n", "\r\n"].find((each) => `sha256:${sha256(lines.join(each))}` === was.digest);
  if (ending === undefined) {
    throw new Error(`The applied migration ${name} was edited. Restore it, and put the change in a new migration.`);
  }
  throw new Error(
    `Only the line endings of the applied migration ${name} changed. Save it with ${ending === "\n" ? "LF" : "CRLF"} ` +
      'again, and add "*.sql -text" to .gitattributes so that Git leaves them alone.',
  );
}
