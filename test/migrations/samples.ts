import { Database } from "node-sqlite3-wasm";
import { dataLossProblems } from "../../src/migrations/data-loss";
import { splitStatements } from "../../src/migrations/statements";

/** Judges texts as the files 1.sql, 2.sql and so on. By default only the last is pending. */
export function check(texts: string[], options = {}) {
  const files = texts.map((text, index) => ({ path: `${index + 1}.sql`, text }));
  return dataLossProblems({ files, applied: files.length - 1, newDatabase: false, allowed: [], ...options });
}

/** Runs a file as a Host does: in one transaction, with foreign keys on. */
export function migrate(database: Database, text: string) {
  database.exec("PRAGMA foreign_keys = ON; BEGIN");
  try {
    for (const { sql } of splitStatements(text)) database.run(sql);
    database.exec("COMMIT");
  } catch (error) {
    database.exec("ROLLBACK");
    throw error;
  }
}

export const USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);\n";
export const orders = (action = "CASCADE") =>
  `CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id REFERENCES users ON DELETE ${action}, note);\n`;
export const ITEMS = "CREATE TABLE items (order_id REFERENCES orders ON DELETE CASCADE, what);\n";
export const SHOP = USERS + orders();
export const SEED_USERS = "INSERT INTO users (id, name) VALUES (1, 'Ann'), (2, 'Bo');\n";
export const SEED = `${SEED_USERS}INSERT INTO orders (id, user_id, note) VALUES (1, 1, 'a'), (2, 2, 'b');\n`;

export const REBUILD = `CREATE TABLE new_users (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO new_users SELECT * FROM users;
DROP TABLE users;
ALTER TABLE new_users RENAME TO users;
`;

export const RENAME_FIRST = `ALTER TABLE users RENAME TO old_users;
${USERS}INSERT INTO users SELECT * FROM old_users;
DROP TABLE old_users;
`;

// The drizzle samples are what drizzle-kit 0.31.11 generates when a column becomes NOT NULL.
const BREAK = "--> statement-breakpoint\n";
const ID = "`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL";
const key = (column, action) =>
  `FOREIGN KEY (\`${column}\`) REFERENCES \`users\`(\`id\`) ON UPDATE no action ON DELETE ${action}`;
const table = (name, lines) => `CREATE TABLE \`${name}\` (\n\t${[ID, ...lines].join(",\n\t")}\n);\n`;
const orderLines = (note) => ["`user_id` integer", `\`note\` ${note}`, key("user_id", "cascade")];
const BOSS = ["`boss` integer", key("boss", "set null")];
const INDEX = "CREATE INDEX `orders_user` ON `orders` (`user_id`);";
const [OFF, ON] = ["PRAGMA foreign_keys=OFF;", "PRAGMA foreign_keys=ON;"];
const rebuilt = (name, lines, columns) => [
  table(`__new_${name}`, lines),
  `INSERT INTO \`__new_${name}\`(${columns}) SELECT ${columns} FROM \`${name}\`;`,
  `DROP TABLE \`${name}\`;`,
  `ALTER TABLE \`__new_${name}\` RENAME TO \`${name}\`;`,
];
const NEW_USERS = rebuilt("users", ["`name` text NOT NULL"], '"id", "name"');
const NEW_ORDERS = rebuilt("orders", orderLines("text NOT NULL"), '"id", "user_id", "note"');

export const DRIZZLE = {
  first: [table("orders", orderLines("text")), INDEX, table("users", ["`name` text"])].join(BREAK),
  parent: [OFF, ...NEW_USERS, ON].join(BREAK),
  both: [OFF, ...NEW_ORDERS, ON, INDEX, ...NEW_USERS].join(BREAK),
  parentThenChild: [OFF, ...NEW_USERS, ON, ...NEW_ORDERS, INDEX].join(BREAK),
  firstWithBoss: [table("orders", orderLines("text")), INDEX, table("users", ["`name` text", ...BOSS])].join(BREAK),
  withBoss: [OFF, ...rebuilt("users", ["`name` text NOT NULL", ...BOSS], '"id", "name", "boss"'), ON].join(BREAK),
};

/** In the pattern of Prisma's migrations. */
export const PRISMA = `-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_users" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL
);
INSERT INTO "new_users" ("id", "name") SELECT "id", "name" FROM "users";
DROP TABLE "users";
ALTER TABLE "new_users" RENAME TO "users";
CREATE UNIQUE INDEX "users_name_key" ON "users"("name");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
`;
