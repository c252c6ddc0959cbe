import { runInNewContext } from "node:vm";
import type { Database } from "node-sqlite3-wasm";

/** 512 MiB, in pages of 4 KiB. */
const MAX_PAGES = 131_072;

/** Gives `work` an empty in-memory database. Returns undefined if the work takes longer than the limit. */
export function withDatabase<T>(limitMs: number, work: (database: Database) => T): T | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most plans never need SQLite, so it loads late
  const sqlite: typeof import("node-sqlite3-wasm") = require("node-sqlite3-wasm");
  const database = new sqlite.Database();
  // The transaction is never committed, so foreign keys take their actions but never fail a statement.
  database.exec(
    `PRAGMA max_page_count = ${MAX_PAGES}; PRAGMA foreign_keys = ON; BEGIN; PRAGMA defer_foreign_keys = ON`,
  );
  const run = () => {
    try {
      return work(database);
    } finally {
      database.close();
    }
  };
  try {
    // This build has no progress handler, but the timeout of node:vm also stops Wasm.
    return runInNewContext("run()", { run }, { timeout: limitMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    // SQLite was stopped in mid-step, so the next caller gets a fresh copy of it.
    delete require.cache[require.resolve("node-sqlite3-wasm")];
    return undefined;
  }
}
