import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { foreignKeyProblems } from "../../src/migrations/foreign-keys";
import { check, DRIZZLE, ITEMS, orders, REBUILD, RENAME_FIRST, SEED, SEED_USERS, SHOP, USERS } from "./samples";

const NEW = { applied: 0, newDatabase: true };
const UNKNOWN = { applied: 0, newDatabase: false };
const DROP = "DROP TABLE users;";
const CASCADE = 'delete the rows of "orders" that refer to "users" (ON DELETE CASCADE)';
const OFFER = /allowDataLoss: \["\d\.sql"\]\.$/;

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("with %s", (_, ending) => {
  const judge = (texts, options) =>
    check(
      texts.map((text) => text.replaceAll("\n", ending)),
      options,
    );

  test.each<[string, string[], string, object?]>([
    ["drizzle's rebuild", [DRIZZLE.first, DRIZZLE.parent], `"users" on line 8, which would ${CASCADE}`],
    ["a rebuild with no pragma", [SHOP, REBUILD], '"2.sql" drops the table "users" on line 3'],
    ["SET NULL", [USERS + orders("SET NULL"), DROP], 'change the rows of "orders"'],
    ["SET DEFAULT", [USERS + orders("SET DEFAULT"), DROP], "(ON DELETE SET DEFAULT)"],
    ["renaming first", [SHOP, RENAME_FIRST], 'rows of "orders" that refer to "old_users"'],
    ["a rename in an earlier file", [SHOP, "ALTER TABLE users RENAME TO x;", "DROP TABLE x;"], '"x"', { applied: 1 }],
    ["other quotes and case", [SHOP, "drop /* it */ table if exists main.[USERS]"], CASCADE],
    ["an odd name", [SHOP.replaceAll("users", '"ü""s"'), 'DROP TABLE `ü"s`;'], 'rows of "orders"'],
    [
      "an added column",
      [`${USERS}CREATE TABLE orders (x);`, "ALTER TABLE orders ADD u REFERENCES Users ON DELETE CASCADE;", DROP],
      CASCADE,
    ],
    ["drizzle's self-reference", [DRIZZLE.firstWithBoss, DRIZZLE.withBoss], 'change the rows of "__new_users"'],
    ["a grandchild of a child that goes too", [SHOP + ITEMS, `${DROP}DROP TABLE orders;`], 'rows of "items"'],
    [
      "a child that is read before it goes",
      [SHOP, `${DROP}CREATE TABLE x AS SELECT * FROM orders; DROP TABLE orders;`],
      CASCADE,
    ],
    [
      "a nulled key that others follow",
      [
        `${USERS}CREATE TABLE a (u UNIQUE REFERENCES users ON DELETE SET NULL); CREATE TABLE b (u REFERENCES a (u) ON UPDATE CASCADE);`,
        `${DROP}DROP TABLE a;`,
      ],
      'change the rows of "b" that refer to "a" (ON UPDATE CASCADE)',
    ],
    [
      "a new child that is written to",
      [USERS, `${orders()}INSERT INTO orders (user_id) SELECT id FROM users;${DROP}`],
      CASCADE,
    ],
    [
      "a new child that a trigger fills",
      [
        USERS,
        `${orders()}CREATE TRIGGER t AFTER INSERT ON users BEGIN INSERT INTO orders (user_id) VALUES (new.id); END;${SEED_USERS}${DROP}`,
      ],
      CASCADE,
    ],
    ["a child that is emptied and filled again", [SHOP, `${SEED}DELETE FROM orders;${SEED}${DROP}`], CASCADE],
    ["seeded rows in a new database", [DRIZZLE.first, SEED, DRIZZLE.parent], CASCADE, NEW],
    ["seeds that this SQLite cannot run", [SHOP, SEED.replace("'a'", "other()"), REBUILD], CASCADE, NEW],
    ["seeds that roll back", [SHOP + SEED, "INSERT OR ROLLBACK INTO users VALUES (1, 'x');", REBUILD], CASCADE, NEW],
    ["a rebuild in an unknown history", [SHOP, REBUILD], CASCADE, UNKNOWN],
    ["a child with a double-quoted string", [SHOP.replace("note", 'note CHECK (note <> "x")'), DROP], CASCADE],
    [
      "a child that cannot be replayed",
      [SHOP.replace("note", "note COLLATE other"), DROP],
      'line 2 of "1.sql" (no such collation',
    ],
    [
      "a parent that cannot be replayed",
      [SHOP.replace("TEXT", "COLLATE other"), "DROP TABLE IF EXISTS users;"],
      "could not replay line 1",
    ],
    [
      "a child whose trigger cannot be compiled",
      [`${SHOP}CREATE TRIGGER t AFTER DELETE ON orders BEGIN SELECT other(); END;`, DROP],
      CASCADE,
    ],
    ["a down section", [SHOP, "-- Up\nCREATE TABLE a (x);\n-- Down\nDROP TABLE a;"], "has a down section"],
  ])("refuses %s, unless it is allowed", (_, texts, message, options = {}) => {
    const problems = judge(texts, options);
    expect(problems).toEqual([expect.stringContaining(message)]);
    expect(problems[0]).toMatch(OFFER);
    expect(problems[0]).not.toMatch(/[\t\r]/);
    expect(judge(texts, { ...options, allowed: [`${texts.length}.sql`] })).toEqual([]);
  });

  test.each<[string, string[], object?]>([
    ["applied history", [SHOP, REBUILD, "-- Down\nDROP TABLE orders;", "CREATE TABLE a (x); DROP TABLE a;"]],
    ["dropping a child", [SHOP, "DROP TABLE orders;"]],
    ["keys with no action", [USERS + orders("RESTRICT"), REBUILD]],
    ["a child in the same run of drops", [SHOP, `${DROP}\nDROP VIEW IF EXISTS v;\nDROP TABLE ORDERS;`]],
    ["a self-reference", ["CREATE TABLE users (id PRIMARY KEY, boss REFERENCES users ON DELETE CASCADE);", DROP]],
    ["a new, empty child", [USERS, orders() + REBUILD]],
    ["a new child where a filled table was", [`${USERS}CREATE TABLE a (x);`, `DROP TABLE a;${orders()}${DROP}`]],
    ["a new, empty parent", [orders(), USERS + DROP]],
    ["a child that was emptied", [SHOP, `DELETE FROM orders;${REBUILD}`]],
    ["rebuilds in a new database", [DRIZZLE.first, DRIZZLE.parent, DRIZZLE.both], NEW],
    ["a new database with only parents seeded", [DRIZZLE.first, SEED_USERS.replaceAll("'", '"'), DRIZZLE.both], NEW],
    ["one file of an unknown history", [SHOP + REBUILD], UNKNOWN],
    ["a drop in a string or a comment", [SHOP, "-- DROP TABLE users;\nSELECT 'DROP TABLE users;';"]],
    [
      "a rename beside a view with a double-quoted string",
      [`${SHOP}CREATE VIEW v AS SELECT "x"; ALTER TABLE orders RENAME TO o;`, "DROP TABLE o;"],
    ],
    ["a table that does not exist", [SHOP, "DROP TABLE IF EXISTS other;"]],
    ["a module that this SQLite lacks", [`${SHOP}CREATE VIRTUAL TABLE r USING rtree(id, a, b);`, "DROP TABLE r;"]],
  ])("accepts %s", (_, texts, options = {}) => {
    expect(judge(texts, options)).toEqual([]);
  });
});

test("judges the files after an allowed one", () => {
  expect(check([SHOP, REBUILD, REBUILD], { applied: 1, allowed: ["2.sql"] })).toEqual([
    expect.stringMatching(/^"3.sql"/),
  ]);
});

test("runs no statement that would write a file", () => {
  const folder = mkdtempSync(join(tmpdir(), "replay-"));
  const file = join(folder, "other.db");
  check([`${SHOP}${SEED}ATTACH '${file}' AS o; CREATE TABLE o.a (x); VACUUM INTO '${file}';${DROP}`], NEW);
  expect(existsSync(file)).toBe(false);
  rmSync(folder, { recursive: true });
});

test("refuses a replay that does not end", () => {
  const text = `CREATE TABLE a AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n; ${DROP}`;
  const files = [{ path: "1.sql", text }];
  expect([...foreignKeyProblems({ files, ...NEW }, files, 300).values()]).toEqual([
    expect.stringContaining("took more than 0.3 seconds"),
  ]);
});
