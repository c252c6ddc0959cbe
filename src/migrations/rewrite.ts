import { HarmfulDrop, judgeDrops } from "./drops";
import { mentions, renameIn, sameName } from "./names";
import { Replay } from "./replay";
import { setAside } from "./set-aside";
import { lineAt, splitStatements, Statement, TOKEN } from "./statements";

/** Statements that may still belong to a table's rebuild once it has its name and some rows. */
const FINISHING = /^(CREATE (UNIQUE )?INDEX|INSERT|REPLACE) /;

/** Lines of SQL to add to a file, beside one of its present lines. */
export interface Addition {
  readonly side: "before" | "after";
  readonly line: number;
  readonly sql: readonly string[];
}

/**
 * The additions with which a file's drops do no harm, or undefined if none pass the check. `replay` stands at the
 * start of the file, and is left there.
 */
export function rewrite(replay: Replay, text: string): Addition[] | undefined {
  const additions = replay.tryOut(() => propose(replay, text));
  if (!additions?.length) return undefined;
  const outcome = (sql: string) =>
    replay.tryOut(() => {
      const failures = replay.failures.length;
      const { harmful, unjudged } = judgeDrops(replay, splitStatements(sql));
      const objects = replay.schema.objects().map(({ type, name }) => `${type} ${name}`);
      const sound = harmful.length === 0 && !unjudged && replay.failures.length === failures;
      return { sound, objects: objects.sort().join("\n") };
    });
  const rewritten = outcome(withAdditions(text, additions));
  return rewritten.sound && rewritten.objects === outcome(text).objects ? additions : undefined;
}

function propose(replay: Replay, text: string): Addition[] | undefined {
  const additions: Addition[] = [];
  const rest = splitStatements(text);
  for (;;) {
    const [drop] = replay.tryOut(() => judgeDrops(replay, rest).harmful);
    if (!drop) return additions;
    const pair = surround(replay, text, rest, drop);
    if (!pair) return undefined;
    additions.push(...pair);
  }
}

/** Adds SQL on both sides of one table's rebuild. Replays up to the rebuild's end, taking each statement off `rest`. */
function surround(replay: Replay, text: string, rest: Statement[], drop: HarmfulDrop): Addition[] | undefined {
  const endOf = ({ offset, sql }: Statement) => offset + sql.length;
  const shareLine = (a: Statement, b: Statement) => !text.slice(endOf(a), b.offset).includes("\n");
  const run = (statements: readonly Statement[]) => statements.forEach((statement) => replay.run(statement));
  const renameTo = (statements: readonly Statement[]) =>
    statements.find(({ sql }) => sameName(renameIn(sql)?.to ?? "", drop.table));

  // A rebuild that renames the old table first begins there, because the rename takes the foreign keys along.
  const at = rest.indexOf(drop.statement);
  const renamedAway = renameTo(rest.slice(0, at).reverse());
  const renamedIn = renameTo(rest.slice(at));
  const oldName = renamedAway && !renamedIn ? renameIn(renamedAway.sql)?.from : undefined;
  const parent = oldName ?? drop.table;
  let start = renamedAway && oldName ? rest.indexOf(renamedAway) : at;
  while (start > 0 && shareLine(rest[start - 1], rest[start])) start--;
  run(rest.splice(0, start));

  const aside = setAside(replay.schema, parent, renamedIn && renameIn(renamedIn.sql)?.from);
  if (!aside) return undefined;
  const [save, restore] = [printable(aside.save), printable(aside.restore)];
  if (!save || !restore) return undefined;
  const referred = aside.tables.flatMap((table) => replay.schema.keysFrom(table).map((key) => key.parent));
  const needed = [parent, ...referred].filter(
    (name) => replay.mayHoldRows(name) && !aside.tables.some((table) => sameName(table, name)),
  );

  const first = rest[0];
  let last = first;
  const isBack = (name: string) =>
    aside.emptiesParent && sameName(name, parent)
      ? replay.schema.rootPage(name) !== undefined
      : replay.mayHoldRows(name);
  const unfinished = () => last.offset < drop.statement.offset || !needed.every(isBack);
  const belongs = (next: Statement) =>
    shareLine(last, next) || (FINISHING.test(next.opening) && !mentions(next.sql, aside.tables));
  const pastPragmas = () => rest.findIndex(({ opening }) => !opening.startsWith("PRAGMA "));
  run(splitStatements(save.join("\n")));
  run(rest.splice(0, 1));
  for (let next = pastPragmas(); next >= 0 && (unfinished() || belongs(rest[next])); next = pastPragmas()) {
    last = rest[next];
    run(rest.splice(0, next + 1));
  }
  if (unfinished()) return undefined;
  run(splitStatements(restore.join("\n")));

  const closed = /^[ \t]*;/.test(text.slice(endOf(last)));
  return [
    { side: "before", line: lineAt(text, first.offset), sql: save },
    { side: "after", line: lineAt(text, endOf(last)), sql: closed ? restore : [";", ...restore] },
  ];
}

/** Lines that Terraform prints as they are. A string with a tab or a line break in it would not survive printing. */
function printable(statements: readonly string[]): string[] | undefined {
  const text = statements.map((sql) => `${sql};`).join("\n");
  if ([...text.matchAll(TOKEN)].some(([token, comment]) => !comment && /[\t\r\n]/.test(token))) return undefined;
  const lines = text.replaceAll("\t", "  ").split("\n");
  return lines.map((line) => line.replaceAll("\r", " ").trimEnd()).filter(Boolean);
}

function withAdditions(text: string, additions: readonly Addition[]): string {
  const lines = text.split("\n");
  for (const { side, line, sql } of [...additions].reverse()) {
    lines.splice(side === "before" ? line - 1 : line, 0, ...sql);
  }
  return lines.join("\n");
}
