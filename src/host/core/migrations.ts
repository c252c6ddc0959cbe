import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { LocalArtifact } from "../../forms/artifact";
import { formOf } from "../../forms/catalog";
import { show } from "../../forms/grammars";
import { MigrationRules } from "../../forms/types";
import { historyProblem } from "../../migrations/history";
import { Refusal, refuseProblems } from "../refusal";
import { Migration, Runtime, RuntimeRefusal } from "../runtime-contract";
import { Artifacts } from "./artifacts";
import { Draft, identityOf } from "./resource";

type SqlFile = LocalArtifact["files"][number];

/** The files that a migration application has yet to run. Throws if its set conflicts with the applied history. */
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

/**
 * Runs a migration application's pending files in order. If a file fails, the files before it stay applied, so
 * `saveLedger` gets the database's history either way.
 */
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
        await runtime.migrate(uid, { path, digest }, await readSql(source), rulesOf(draft));
      } catch (error) {
        const reason = error instanceof RuntimeRefusal ? "badSql" : "unavailable";
        throw new Refusal(reason, `The migration ${show(path)} failed: ${(error as Error).message}`, index > 0);
      }
    }
  } finally {
    saveLedger(await runtime.appliedMigrations(uid));
  }
}

/** The Forms of the lanes before v2 say nothing of what SQL a migration may hold, so those lanes have no rules. */
function rulesOf(application: Draft): MigrationRules | undefined {
  const { lane, migrationRules = { pragmas: [], readsSchema: false } } = identityOf(application);
  return lane.wire === "v2" ? migrationRules : undefined;
}

async function readSql(file: string): Promise<string> {
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new RuntimeRefusal("The file is not UTF-8.");
  return bytes.toString();
}
