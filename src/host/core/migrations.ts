import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { LocalArtifact } from "../../forms/artifact";
import { formOf } from "../../forms/catalog";
import { show } from "../../forms/grammars";
import { Refusal, refuseProblems } from "../refusal";
import { Migration, Runtime, RuntimeRefusal } from "../runtime-contract";
import { Artifacts } from "./artifacts";
import { Draft } from "./resource";

type SqlFile = LocalArtifact["files"][number];

/** Says how a set of files departs from the applied history, of which it must be a continuation. */
export function historyProblem(ledger: readonly Migration[], files: readonly Migration[]): string | undefined {
  const index = ledger.findIndex(({ path, digest }, at) => path !== files[at]?.path || digest !== files[at].digest);
  if (index === -1) return undefined;
  const [applied, offered] = [ledger[index], files[index]];
  const subject = `The applied migration ${show(applied.path)}`;
  if (applied.path === offered?.path) {
    return `${subject} was ${applied.digest} and is now ${offered.digest}. Restore it, and add a new file instead.`;
  }
  return files.some(({ path }) => path === applied.path)
    ? `${subject} now comes after ${show(offered.path)}. Keep the applied order, and put new files last.`
    : `${subject} is missing from the set. Restore it.`;
}

/** The files that an application has yet to run. Any other resource has none. */
export async function pendingMigrations(
  runtime: Runtime,
  artifacts: Artifacts,
  { kind, spec }: Draft,
): Promise<SqlFile[]> {
  if (!formOf(kind).appliesMigrations) return [];
  const files = artifacts.of(spec.migrationSet)?.files ?? [];
  const ledger = await runtime.appliedMigrations(spec.database as string);
  refuseProblems("otherHistory", [historyProblem(ledger, files)]);
  return files.slice(ledger.length);
}

/** Runs an application's pending files in order. Those before a failure stay applied. */
export async function migrate(
  runtime: Runtime,
  artifacts: Artifacts,
  draft: Draft,
  saveLedger: (ledger: Migration[]) => void,
): Promise<void> {
  if (!formOf(draft.kind).appliesMigrations) return;
  const uid = draft.spec.database as string;
  try {
    for (const [index, { path, digest, source }] of (await pendingMigrations(runtime, artifacts, draft)).entries()) {
      try {
        await runtime.migrate(uid, { path, digest }, await readSql(source));
      } catch (error) {
        const reason = error instanceof RuntimeRefusal ? "badSql" : "unavailable";
        throw new Refusal(reason, `The migration ${show(path)} failed: ${(error as Error).message}`, index > 0);
      }
    }
  } finally {
    saveLedger(await runtime.appliedMigrations(uid));
  }
}

async function readSql(file: string): Promise<string> {
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new RuntimeRefusal("It is not UTF-8.");
  return bytes.toString();
}
