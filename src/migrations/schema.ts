import type { Database } from "node-sqlite3-wasm";
import { dropIn } from "./names";

export interface SchemaObject {
  readonly type: "table" | "index" | "trigger" | "view";
  readonly name: string;
  /** The table or view that an index or a trigger belongs to. */
  readonly table: string;
  readonly sql: string;
}

export interface ForeignKey {
  readonly parent: string;
  readonly child: string;
  readonly onDelete: string;
  readonly onUpdate: string;
}

/** One step of the program that SQLite compiles a statement to. */
export interface Instruction {
  readonly opcode: string;
  readonly p2: number;
  readonly p3: number;
  readonly p4: string | null;
}

/** Questions about a database's schema. None of them changes it. */
export class Schema {
  constructor(private readonly database: Database) {}

  /** In the order of their creation, without the indexes that constraints make. */
  objects(): SchemaObject[] {
    return this.all(`SELECT type, name, tbl_name AS "table", sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid`);
  }

  /** A table's root page identifies it through renames, until it is dropped. */
  rootPage(table: string): number | undefined {
    return this.table(table)?.rootpage;
  }

  rootPages(): number[] {
    const sql = "SELECT rootpage FROM sqlite_schema WHERE type = 'table'";
    return this.all<{ rootpage: number }>(sql).map(({ rootpage }) => rootpage);
  }

  keysTo(parent: string): ForeignKey[] {
    // The LIKE spares SQLite from listing the keys of every table. Quotes in a name may be written doubled.
    const mention = `%${parent.replace(/["'`]/g, "%")}%`;
    return this.keys(`t.sql LIKE ? AND k."table" = ? COLLATE NOCASE`, mention, parent);
  }

  keysFrom(child: string): ForeignKey[] {
    return this.keys("t.name = ?", child);
  }

  /** Whether some foreign key leads to a column through which `child` itself refers to `parent`. */
  keyIsReferenced(child: string, parent: string): boolean {
    const sql = `SELECT 1 FROM pragma_foreign_key_list(?1) AS own, pragma_table_info(?1) AS c, pragma_foreign_key_list(?3) AS k
      WHERE own."table" = ?2 COLLATE NOCASE AND c.name = own."from" AND k."table" = ?1 COLLATE NOCASE
        AND (k."to" = c.name COLLATE NOCASE OR (k."to" IS NULL AND c.pk))`;
    return this.keysTo(child).some((key) => this.all(sql, child, parent, key.child).length > 0);
  }

  hasKeys(): boolean {
    return this.keys("t.sql LIKE '%REFERENCES%'").length > 0;
  }

  /** The columns that a copy of a table needs: all but generated ones, and the rowid if no column stands for it. */
  storedColumns(table: string): string[] {
    const names = this.all<{ name: string }>("SELECT name FROM pragma_table_info(?)", table).map(({ name }) => name);
    // A primary key has an index of its own unless it is the rowid.
    const [{ hidden }] = this.all<{ hidden: number }>(
      `SELECT NOT wr
         AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE name = 'rowid' COLLATE NOCASE)
         AND (NOT EXISTS (SELECT 1 FROM pragma_table_info(?1) WHERE pk)
           OR EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')) AS hidden
       FROM pragma_table_list(?1)`,
      table,
    );
    return hidden ? ["rowid", ...names] : names;
  }

  /** Compiles a statement, with the triggers and foreign key actions that it may set off. Throws if SQLite cannot. */
  explain(sql: string): Instruction[] {
    return this.all(`EXPLAIN ${sql}`);
  }

  /** The table that a DROP statement would remove, if there is one. */
  droppedBy(sql: string): string | undefined {
    const named = dropIn(sql);
    return named === undefined ? undefined : this.table(named)?.name;
  }

  private table(name: string): { name: string; rootpage: number } | undefined {
    const sql = "SELECT name, rootpage FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE";
    return this.all<{ name: string; rootpage: number }>(sql, name)[0];
  }

  private keys(condition: string, ...values: string[]): ForeignKey[] {
    return this.all(
      `SELECT DISTINCT k."table" AS parent, t.name AS child, on_delete AS onDelete, on_update AS onUpdate
       FROM sqlite_schema AS t, pragma_foreign_key_list(t.name, 'main') AS k WHERE t.type = 'table' AND ${condition}`,
      ...values,
    );
  }

  private all<Row>(sql: string, ...values: string[]): Row[] {
    return this.database.all(sql, values) as Row[];
  }
}
