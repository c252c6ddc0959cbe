import { show } from "../forms/grammars";
import { Effect, HarmfulDrop, Verdict } from "./drops";
import { Addition } from "./rewrite";
import { lineAt, splitStatements } from "./statements";
import { SqlFile } from "./undo";

/** Terraform wraps every line that does not begin with a space. */
const INDENT = "    ";

export function harmMessage(file: SqlFile, drops: readonly HarmfulDrop[], additions?: readonly Addition[]): string {
  const harms = drops.map(
    ({ statement, table, effects }) =>
      `${show(file.path)} drops the table ${show(table)} on line ${lineAt(file.text, statement.offset)}, ` +
      `which would ${effects.map(describe).join(", and ")}.`,
  );
  const cause = "A Host runs each file in one transaction with foreign keys on, and no PRAGMA turns them off.";
  const repair = additions ? additionSteps(additions) : [proseRepair(drops[0])];
  return [[...harms, cause].join(" "), ...repair, ...pragmaStep(file)].join("\n\n") + "\n\n";
}

export function unjudgedMessage(
  files: readonly SqlFile[],
  { path, text }: SqlFile,
  { statement, cause }: NonNullable<Verdict["unjudged"]>,
): string {
  const causeLine = lineAt(files.find((file) => file.path === cause.path)?.text ?? "", cause.statement.offset);
  return (
    `${show(path)} drops a table on line ${lineAt(text, statement.offset)}, and whether that removes rows through a ` +
    `foreign key is unknown: SQLite could not replay line ${causeLine} of ${show(cause.path)} (${cause.reason}). ` +
    "Correct that statement if it is not applied yet. Otherwise check the foreign keys to the table yourself. "
  );
}

export function timeoutMessage({ path }: SqlFile, limitMs: number): string {
  return (
    `${show(path)} drops a table, and whether that removes rows through a foreign key is unknown: replaying the ` +
    `migrations up to it took more than ${limitMs / 1000} seconds. Look for a query that never ends, or deploy the ` +
    "earlier files first. "
  );
}

function describe({ parent, child, action }: Effect): string {
  const verb = action === "ON DELETE CASCADE" ? "delete" : "change";
  return `${verb} the rows of ${show(child)} that refer to ${show(parent)} (${action})`;
}

function additionSteps(additions: readonly Addition[]): string[] {
  return [
    "To keep the rows, edit the file as follows. The line numbers are those that it has now.",
    ...additions.flatMap(({ side, line, sql }) => [
      `Add ${side} line ${line}:`,
      sql.map((each) => INDENT + each).join("\n"),
    ]),
  ];
}

function proseRepair({ table }: HarmfulDrop): string {
  return (
    `To keep the rows, first copy each table that refers to ${show(table)}, directly or through others, to a plain ` +
    "table (CREATE TABLE copy AS SELECT ...), and drop the originals, deepest first. Once their parent is back, create " +
    "them again, restore their rows, indexes and triggers, and drop the copies. Where tables refer to each other, save " +
    "one side's keys, set them to NULL, and put them back at the end. " +
    `If ${show(table)} is going for good, first rebuild the tables that refer to it without that foreign key.`
  );
}

function pragmaStep({ text }: SqlFile): string[] {
  const pragmas = splitStatements(text).filter(({ opening }) => /^PRAGMA .*FOREIGN_KEY/.test(opening));
  const lines = [...new Set(pragmas.map(({ offset }) => lineAt(text, offset)))];
  if (lines.length === 0) return [];
  return [`Remove the foreign key PRAGMA on ${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}.`];
}
