import { harmMessage, timeoutMessage, unjudgedMessage } from "./drop-messages";
import { dropsTable, judgeDrops, Verdict } from "./drops";
import { Replay, RowMode } from "./replay";
import { Addition, rewrite } from "./rewrite";
import { withDatabase } from "./sqlite";
import { splitStatements, Statement } from "./statements";
import { SqlFile } from "./undo";

/** For one replay of the files. A check makes up to three. */
const TIME_LIMIT_MS = 30_000;

export interface MigrationRun {
  /** The whole set, in order. */
  readonly files: readonly SqlFile[];
  /** How many of the files are applied already. */
  readonly applied: number;
  /** Whether the database is known to start empty. If not, and `applied` is 0, its history is unknown. */
  readonly newDatabase: boolean;
}

/** A message for each of the `judged` files that may remove or change rows through a foreign key by dropping a table. */
export function foreignKeyProblems(
  run: MigrationRun,
  judged: readonly SqlFile[],
  limitMs = TIME_LIMIT_MS,
): Map<SqlFile, string> {
  const split = new Map<SqlFile, Statement[]>();
  const statementsOf = (file: SqlFile) => {
    if (!split.has(file)) split.set(file, splitStatements(file.text));
    return split.get(file) as Statement[];
  };
  const dropping = judged.filter((file) => /\bDROP\b/i.test(file.text) && statementsOf(file).some(dropsTable));

  /** Replays the set as far as the last of `stops`. `visit` has to replay those files itself. False means too slow. */
  const replayTo = (stops: readonly SqlFile[], mode: RowMode, visit: (replay: Replay, file: SqlFile) => void) =>
    stops.length === 0 ||
    withDatabase(limitMs, (database) => {
      const replay = new Replay(database);
      const end = run.files.indexOf(stops[stops.length - 1]);
      const historyUnknown = run.applied === 0 && !run.newDatabase;
      for (const [index, file] of run.files.slice(0, end + 1).entries()) {
        replay.path = file.path;
        if (index === run.applied) replay.mode = mode;
        if (index === run.applied || historyUnknown) replay.assumeRowsEverywhere();
        if (stops.includes(file)) visit(replay, file);
        else for (const statement of statementsOf(file)) replay.run(statement);
      }
      return true;
    });

  // Assuming rows is quick and errs towards refusing, so it settles most sets.
  const verdicts = new Map<SqlFile, Verdict>();
  replayTo(dropping, "assume", (replay, file) => verdicts.set(file, judgeDrops(replay, statementsOf(file))));
  const harmfulFiles = () => dropping.filter((file) => verdicts.get(file)?.harmful.length);

  // A new database holds only the rows that the files put in it. If they cannot all be run, the assumption stands.
  if (run.newDatabase && run.applied === 0) {
    replayTo(harmfulFiles(), "run", (replay, file) => {
      const verdict = judgeDrops(replay, statementsOf(file));
      if (replay.mode === "run" && !verdict.unjudged) verdicts.set(file, verdict);
    });
  }

  const rewrites = new Map<SqlFile, Addition[] | undefined>();
  replayTo(harmfulFiles(), "assume", (replay, file) => {
    rewrites.set(file, rewrite(replay, file.text));
    for (const statement of statementsOf(file)) replay.run(statement);
  });

  const problems = new Map<SqlFile, string>();
  for (const file of dropping) {
    const verdict = verdicts.get(file);
    if (!verdict) problems.set(file, timeoutMessage(file, limitMs));
    else if (verdict.harmful.length > 0) problems.set(file, harmMessage(file, verdict.harmful, rewrites.get(file)));
    else if (verdict.unjudged) problems.set(file, unjudgedMessage(run.files, file, verdict.unjudged));
  }
  return problems;
}
