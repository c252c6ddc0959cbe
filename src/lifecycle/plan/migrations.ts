import { readFileSync } from "node:fs";
import { printable } from "../../client/errors";
import { contentDigest, LocalArtifact } from "../../forms/artifact";
import { formOf } from "../../forms/catalog";
import { refuseAny } from "../../forms/validate";
import { dataLossProblems } from "../../migrations/data-loss";
import { AppliedMigration, historyProblem } from "../../migrations/history";
import { localArtifact } from "../artifact-files";
import { Needs } from "../session";
import { holdsUnknown, State } from "../values";

type MigrationNeeds = Needs<"known" | "directory">;

/** The files of a migration application's set: those that synth staged, or in plain HCL those that the set lists. */
export function migrationsOf({ known, directory }: MigrationNeeds, application: State): LocalArtifact | undefined {
  const form = formOf("SQLiteMigrationSet");
  const source = application.manifest_file
    ? application
    : known.named(form.kind, application.space, application.migration_set)?.state;
  return source && localArtifact(form, source, directory);
}

export function historyOf(set: LocalArtifact | undefined): AppliedMigration[] | null {
  return set?.files.map(({ path, digest }) => ({ path, digest })) ?? null;
}

/** Gives an application that was imported, or made by the Go provider, its history, if its set's files are at hand. */
export function withHistory(needs: MigrationNeeds, state: State): State {
  if (state.applied_migrations !== null || !state.ready) return state;
  const set = needs.known.named("SQLiteMigrationSet", state.space, state.migration_set)?.prior;
  try {
    const files = migrationsOf(needs, state);
    return files && contentDigest(files) === set?.manifest_digest
      ? { ...state, applied_migrations: historyOf(files) }
      : state;
  } catch {
    return state; // The staged files have changed since, so the history stays unknown.
  }
}

/**
 * Refuses a set that rewrites applied history, or whose pending files would lose data.
 *
 * `terraform destroy` first makes an ordinary plan, which a provider's error would stop and a failed postcondition does
 * not. So a construct's problems go into the attribute `refusal`, and its postcondition reports them.
 */
export function withRefusal(needs: MigrationNeeds, prior: State | null, planned: State): State {
  const set = migrationsOf(needs, planned);
  if (!set || holdsUnknown(planned.allow_data_loss)) return planned;
  const newDatabase = needs.known.named("SQLiteDatabase", planned.space, planned.database)?.prior === null;
  const sameDatabase = prior?.database === planned.database && !newDatabase && prior?.relation_drift_reason === null;
  const applied = ((sameDatabase && prior?.applied_migrations) || []) as AppliedMigration[];
  const files = set.files.map(({ path, source }) => ({ path, text: readFileSync(source, "utf8") }));
  const allowed = (planned.allow_data_loss ?? []) as string[];
  const rewritten = historyProblem(applied, set.files);
  const problems = rewritten ? [rewritten] : dataLossProblems({ files, applied: applied.length, newDatabase, allowed });
  // Plain HCL has no postcondition. There it is left to the Host to refuse a rewritten history.
  if (!planned.construct_path) refuseAny(rewritten ? [] : problems);
  return planned.construct_path && problems.length > 0
    ? { ...planned, refusal: [printable(problems.join("\n\n"))] }
    : planned;
}
