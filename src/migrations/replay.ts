import type { Database } from "node-sqlite3-wasm";
import { NAME, quote, unquote } from "./names";
import { Schema } from "./schema";
import { Statement, TOKEN } from "./statements";

// No other statement of a file is run: this build of SQLite could reach the file system through ATTACH, VACUUM or a PRAGMA.
const CHANGES_SCHEMA = /^(CREATE|DROP|ALTER) /;
const CHANGES_ROWS = /^(INSERT|REPLACE|UPDATE|DELETE|WITH) /;

const INSERT_VALUES = new RegExp(
  `^((?:INSERT|REPLACE)[\\w\\s]*?\\sINTO\\s*${NAME})\\s*(?:\\([^()]*\\)\\s*)?\\bVALUES\\b`,
  "i",
);
const DELETE_ALL = new RegExp(`^DELETE\\s+FROM\\s*(${NAME})$`, "i");
const DOUBLE_QUOTED_STRING = /no such column: "([^]*)" - should this be a string literal/;
const MAX_RETRIED_LENGTH = 20_000;

/**
 * How a replay treats statements that change rows. `skip` ignores them, `run` runs them, and `assume` takes each table
 * that they could write to as holding rows from then on.
 */
export type RowMode = "skip" | "assume" | "run";

/** A statement that SQLite refused in a replay. A Host's build of SQLite may accept it. */
export interface Failure {
  readonly path: string;
  readonly statement: Statement;
  readonly reason: string;
  /** Whether SQLite also undid all that came before, as it may when memory runs out. */
  readonly rolledBack: boolean;
}

/** Follows migrations in an in-memory database, to know their schema and which tables may hold rows. */
export class Replay {
  readonly schema: Schema;
  readonly failures: Failure[] = [];
  mode: RowMode = "skip";
  /** The file that is being replayed. */
  path = "";
  /** The root pages of the tables that are assumed to hold rows. */
  private filled = new Set<number>();
  /** The inserts whose writes are already in `filled`. A seed file repeats a few of them many times. */
  private readonly explained = new Set<string>();

  constructor(private readonly database: Database) {
    this.schema = new Schema(database);
  }

  assumeRowsEverywhere(): void {
    this.filled = new Set(this.schema.rootPages());
  }

  mayHoldRows(table: string): boolean {
    const page = this.schema.rootPage(table);
    if (page === undefined) return false;
    return this.filled.has(page) || this.database.get(`SELECT 1 FROM main.${quote(table)} LIMIT 1`) !== null;
  }

  run(statement: Statement): void {
    const changesRows = CHANGES_ROWS.test(statement.opening);
    try {
      if (CHANGES_SCHEMA.test(statement.opening)) this.changeSchema(statement);
      else if (changesRows && this.mode === "assume") this.assumeWrites(statement.sql);
      else if (changesRows && this.mode === "run") this.execute(statement.sql);
    } catch (error) {
      const rolledBack = !this.database.inTransaction;
      this.failures.push({ path: this.path, statement, reason: (error as Error).message, rolledBack });
      if (!changesRows) return;
      // There is no telling what the statement writes on a Host.
      this.assumeRowsEverywhere();
      this.mode = "assume";
    }
  }

  /** Does some work, and then takes back all that it replayed. */
  tryOut<T>(work: () => T): T {
    const [filled, failures] = [new Set(this.filled), this.failures.length];
    this.database.exec("SAVEPOINT trial");
    const result = work();
    if (this.database.inTransaction) this.database.exec("ROLLBACK TO trial; RELEASE trial");
    this.filled = filled;
    this.failures.length = failures;
    this.explained.clear();
    return result;
  }

  private changeSchema({ sql, opening }: Statement): void {
    this.explained.clear();
    const dropped = opening.startsWith("DROP TABLE ") ? this.schema.droppedBy(sql) : undefined;
    const droppedPage = dropped === undefined ? undefined : this.schema.rootPage(dropped);
    const copies = this.mode === "assume" && opening.startsWith("CREATE TABLE ") && /\b(SELECT|VALUES)\b/i.test(sql);
    const before = copies ? new Set(this.schema.rootPages()) : undefined;
    if (opening.startsWith("ALTER ")) this.alter(sql);
    else this.execute(sql);
    if (droppedPage !== undefined && !this.schema.droppedBy(sql)) this.filled.delete(droppedPage);
    if (before) for (const page of this.schema.rootPages()) if (!before.has(page)) this.filled.add(page);
  }

  /** An ALTER fails on a double-quoted string in any view or trigger, unless the schema is declared writable. */
  private alter(sql: string): void {
    try {
      this.execute(sql);
    } catch (error) {
      if (!DOUBLE_QUOTED_STRING.test((error as Error).message)) throw error;
      this.database.exec("PRAGMA writable_schema = ON");
      try {
        this.execute(sql);
      } finally {
        this.database.exec("PRAGMA writable_schema = OFF");
      }
    }
  }

  private assumeWrites(sql: string): void {
    // Which tables a plain insert writes to does not depend on its values, which may run to megabytes.
    const insert = /\bDO\s+UPDATE\b/i.test(sql) ? undefined : INSERT_VALUES.exec(sql)?.[1];
    if (insert && this.explained.has(insert)) return;
    const program = allowingDoubleQuotes(insert ? `${insert} DEFAULT VALUES` : sql, (it) => this.schema.explain(it));
    // An index's page is left out, since a new table may reuse it once the index is dropped.
    const tables = new Set(this.schema.rootPages());
    for (const { opcode, p2: page, p3: database } of program) {
      if (opcode === "OpenWrite" && database === 0 && tables.has(page)) this.filled.add(page);
    }
    if (insert) this.explained.add(insert);

    const emptied = DELETE_ALL.exec(sql)?.[1];
    if (emptied && !program.some(({ p4 }) => p4?.startsWith("-- TRIGGER"))) {
      this.filled.delete(this.schema.rootPage(unquote(emptied)) ?? 0);
      this.explained.clear();
    }
  }

  private execute(sql: string): void {
    // Unlike exec, run stops after one statement, whatever else the text holds.
    allowingDoubleQuotes(sql, (it) => this.database.run(it));
  }
}

/** Many builds of SQLite read "text" as a string where it names no column. This one does not, so it gets 'text'. */
function allowingDoubleQuotes<T>(sql: string, use: (sql: string) => T): T {
  try {
    return use(sql);
  } catch (error) {
    const text = DOUBLE_QUOTED_STRING.exec((error as Error).message)?.[1];
    if (text === undefined || sql.length > MAX_RETRIED_LENGTH) throw error;
    const requoted = sql.replace(TOKEN, (token) => (token === quote(text) ? quote(text, "'") : token));
    if (requoted === sql) throw error;
    return allowingDoubleQuotes(requoted, use);
  }
}
