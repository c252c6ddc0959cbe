import { Failure, Replay } from "./replay";
import { Statement } from "./statements";

const ACTIONS = ["CASCADE", "SET NULL", "SET DEFAULT"];

/** A foreign key action that would remove or change rows. */
export interface Effect {
  readonly parent: string;
  readonly child: string;
  /** As SQL writes it, such as "ON DELETE CASCADE". */
  readonly action: string;
}

/** A DROP TABLE that would set off foreign key actions on rows that are meant to stay. */
export interface HarmfulDrop {
  readonly statement: Statement;
  readonly table: string;
  readonly effects: readonly Effect[];
}

export interface Verdict {
  readonly harmful: readonly HarmfulDrop[];
  /** The first drop that cannot be judged, and the earlier statement whose failure left the foreign keys unknown. */
  readonly unjudged?: { readonly statement: Statement; readonly cause: Failure };
}

export function dropsTable({ opening }: Statement): boolean {
  return opening.startsWith("DROP TABLE ");
}

/** Replays statements, and judges each DROP TABLE among them just before it runs. */
export function judgeDrops(replay: Replay, statements: readonly Statement[]): Verdict {
  const harmful: HarmfulDrop[] = [];
  let unjudged: Verdict["unjudged"];
  for (const [index, statement] of statements.entries()) {
    if (dropsTable(statement)) {
      const cause = replay.failures.find((failure) => failure.rolledBack || hidesKeys(replay, failure.statement));
      if (cause) unjudged ??= { statement, cause };
      const table = replay.schema.droppedBy(statement.sql);
      if (table !== undefined && replay.mayHoldRows(table)) {
        const effects = effectsOfDropping(replay, table);
        const doomed = effects.length > 0 ? droppedInRun(replay, statements.slice(index)) : [];
        const lasting = effects.filter(({ child }) => !doomed.includes(child));
        if (lasting.length > 0) harmful.push({ statement, table, effects: lasting });
      }
    }
    replay.run(statement);
  }
  return { harmful, unjudged };
}

/** Whether the replay may lack a foreign key, or a table that one leads to, for want of this statement. */
function hidesKeys(replay: Replay, { sql, opening }: Statement): boolean {
  if (!/^(CREATE|ALTER) TABLE /.test(opening)) return false;
  if (/\bREFERENCES\b/i.test(sql)) return true;
  return (opening.startsWith("CREATE") || /\bRENAME\s+TO\b/i.test(sql)) && replay.schema.hasKeys();
}

/** SQLite deletes a table's rows before it drops the table, and each action that this sets off may set off others. */
function effectsOfDropping(replay: Replay, table: string): Effect[] {
  const effects: Effect[] = [];
  const follow = (parent: string, event: "DELETE" | "UPDATE") => {
    for (const { child, onDelete, onUpdate } of replay.schema.keysTo(parent)) {
      const response = event === "DELETE" ? onDelete : onUpdate;
      const action = `ON ${event} ${response}`;
      if (!ACTIONS.includes(response) || !replay.mayHoldRows(child)) continue;
      if (effects.some((seen) => seen.parent === parent && seen.child === child && seen.action === action)) continue;
      effects.push({ parent, child, action });
      if (action === "ON DELETE CASCADE") follow(child, "DELETE");
      else if (replay.schema.keyIsReferenced(child, parent)) follow(child, "UPDATE");
    }
  };
  follow(table, "DELETE");
  return effects;
}

/** The tables that the leading run of DROP statements removes. Nothing can read their rows in between. */
function droppedInRun(replay: Replay, statements: readonly Statement[]): (string | undefined)[] {
  const end = statements.findIndex(({ opening }) => !/^(DROP|PRAGMA) /.test(opening));
  const run = end < 0 ? statements : statements.slice(0, end);
  return run.filter(dropsTable).map(({ sql }) => replay.schema.droppedBy(sql));
}
