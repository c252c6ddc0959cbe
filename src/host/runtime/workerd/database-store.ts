import { DurableObject, env, Remote } from "cloudflare:workers";
import type { SqlResult } from "../../../../types/worker";
import { splitStatements, Statement } from "../../../migrations/statements";
import type { Migration } from "../../runtime-contract";
import { messageOf } from "./failure";
import { Cell, checkLimit, jsonLength, MAX_RESULT_BYTES, readRows } from "./sql-values";

export interface BoundStatement {
  readonly sql: string;
  readonly cells: Cell[];
}

const LEDGER = "ledger";
const TRANSACTION_CONTROL = /^(BEGIN|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE)( |$)/;
const ROLLBACK = new Error("Rolled back on purpose");

export function databaseStore(uid: string): Remote<DatabaseStore> {
  return env.DATABASES.getByName(uid);
}

/**
 * One SQLite database. workerd delays each reply until the writes before it are on disk. The ledger of migrations is in
 * the Durable Object's key-value storage, which shares transactions with SQL but which no SQL can read or change.
 */
export class DatabaseStore extends DurableObject {
  run(statements: BoundStatement[], ending: "commit" | "rollback"): SqlResult[] {
    const results: SqlResult[] = [];
    try {
      this.ctx.storage.transactionSync(() => {
        let size = 0;
        for (const statement of statements) {
          const result = this.#execute(statement);
          checkLimit("The result's size in bytes", (size += jsonLength(result)), MAX_RESULT_BYTES);
          results.push(result);
        }
        if (ending === "rollback") throw ROLLBACK;
      });
    } catch (error) {
      if (error !== ROLLBACK) throw error;
    }
    return results;
  }

  ledger(): Migration[] {
    return this.ctx.storage.kv.get<Migration[]>(LEDGER) ?? [];
  }

  migrate({ path, digest }: Migration, text: string): void {
    this.ctx.storage.transactionSync(() => {
      for (const statement of splitStatements(text)) {
        try {
          this.#alter(statement);
        } catch (error) {
          const line = text.slice(0, statement.offset).split("\n").length;
          throw new Error(`${path}:${line}: ${messageOf(error)}`);
        }
      }
      // A deferred constraint would otherwise fail at the commit, which names neither the file nor the table.
      const [orphan] = this.ctx.storage.sql.exec("PRAGMA foreign_key_check").toArray();
      if (orphan) throw new Error(`${path}: A FOREIGN KEY in ${orphan.table} names no row of ${orphan.parent}.`);
      this.ctx.storage.kv.put(LEDGER, [...this.ledger(), { path, digest }]);
    });
  }

  erase(): Promise<void> {
    return this.ctx.storage.deleteAll();
  }

  #alter({ sql, opening }: Statement): void {
    if (TRANSACTION_CONTROL.test(opening)) {
      throw new Error("Each migration file already runs in a transaction. Remove this statement.");
    }
    this.ctx.storage.sql.exec(sql).toArray();
  }

  #execute({ sql, cells }: BoundStatement): SqlResult {
    const before = this.#changes();
    const rows = readRows(this.ctx.storage.sql.exec(sql, ...cells));
    const after = this.#changes();
    // After a statement that only reads, changes() still gives the count of the last write.
    return { rows, rowsWritten: after.total === before.total ? 0 : after.latest };
  }

  #changes() {
    const sql = "SELECT total_changes() AS total, changes() AS latest";
    return this.ctx.storage.sql.exec<{ total: number; latest: number }>(sql).one();
  }
}
