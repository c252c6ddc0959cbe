import fc from "fast-check";
import { Database } from "node-sqlite3-wasm";
import { applyRewrite } from "../support/migration-rewrite";
import { check, DRIZZLE, ITEMS, migrate, PRISMA, REBUILD, RENAME_FIRST, SEED, SHOP, USERS } from "./samples";

/** Every row with its rowid, and the names of all else, before and after a file runs. */
function around(setup, text) {
  const database = new Database();
  const contents = () => {
    const objects = database.all("SELECT type, name FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'");
    const rowsOf = (name) => database.all(`SELECT rowid AS r, * FROM "${name}" ORDER BY 1`);
    return Object.fromEntries(objects.map(({ type, name }) => [name, type === "table" ? rowsOf(name) : type]));
  };
  try {
    migrate(database, setup);
    const before = contents();
    migrate(database, text);
    return { before, after: contents() };
  } finally {
    database.close();
  }
}

const DEEP = `${ITEMS}
CREATE TABLE log (what);
CREATE TABLE notes (
\tid INTEGER PRIMARY KEY, -- a comment
\torder_id REFERENCES orders, reply_to REFERENCES notes ON DELETE CASCADE, twice AS (id * 2)
);
CREATE INDEX items_what ON items (what) WHERE what NOT NULL;
CREATE TRIGGER added AFTER INSERT ON items BEGIN INSERT INTO log VALUES (new.what); END;
CREATE TRIGGER removed AFTER DELETE ON notes BEGIN INSERT INTO log VALUES (old.id); END;
CREATE TRIGGER cleared AFTER DELETE ON log BEGIN DELETE FROM items; END;
CREATE VIEW recent AS SELECT * FROM orders;
CREATE VIEW latest AS SELECT * FROM recent;
${SEED}
INSERT INTO items (rowid, order_id, what) VALUES (7, 1, '007'), (9, 2, x'00');
INSERT INTO notes VALUES (1, 1, NULL), (2, 1, 1);`;

const COMPOSITE = `CREATE TABLE p (a, b); CREATE UNIQUE INDEX ab ON p (a, b);
CREATE TABLE c (a, b, FOREIGN KEY (a, b) REFERENCES p (a, b) ON DELETE SET NULL);
INSERT INTO p VALUES (1, 2); INSERT INTO c VALUES (1, 2);`;
const REBUILD_COMPOSITE = `CREATE TABLE n (a, b);\nINSERT INTO n SELECT * FROM p;\nDROP TABLE p;
ALTER TABLE n RENAME TO p;\nPRAGMA foreign_keys=ON;\nCREATE UNIQUE INDEX ab ON p (a, b);`;
const COPY_OUT = `CREATE TABLE x AS SELECT * FROM users;\nDROP TABLE users;\n${USERS}INSERT INTO users SELECT * FROM x;\nDROP TABLE x;`;

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("with %s, the shown rewrite keeps every row, index and trigger", (_, ending) => {
  test.each([
    ["drizzle", DRIZZLE.first + DEEP, DRIZZLE.parent],
    ["drizzle, child and parent", DRIZZLE.first + ITEMS + SEED, DRIZZLE.both],
    ["drizzle, parent and child", DRIZZLE.first + ITEMS + SEED, DRIZZLE.parentThenChild],
    ["drizzle, a self-reference", `${DRIZZLE.firstWithBoss}${DEEP}UPDATE users SET boss = 2;`, DRIZZLE.withBoss],
    ["Prisma", SHOP + DEEP, PRISMA],
    ["renaming first", SHOP + DEEP, RENAME_FIRST],
    ["copying out and back", SHOP + DEEP, COPY_OUT],
    ["a composite key", COMPOSITE, REBUILD_COMPOSITE],
    ["one line with no last semicolon", SHOP + SEED, REBUILD.replaceAll("\n", " ").slice(0, -2)],
    ["two rebuilds of one table", SHOP + SEED, REBUILD + REBUILD],
  ])("%s", (_, ...texts) => {
    const [setup, text] = texts.map((each) => each.replaceAll("\n", ending));
    const rewritten = applyRewrite(text, check([setup, text])[0]);
    expect(rewritten).not.toContain("PRAGMA");
    expect(check([setup, rewritten])).toEqual([]);
    const { before, after } = around(setup, rewritten);
    expect(after).toMatchObject(before);
    expect(Object.keys(after).filter((name) => name.startsWith("__"))).toEqual([]);
  });
});

test("without the rewrite, drizzle's rebuild deletes every order", () => {
  expect(around(DRIZZLE.first + SEED, DRIZZLE.parent).after.orders).toEqual([]);
});

test("the rewrite keeps a child's AUTOINCREMENT counter", () => {
  const setup = `${DRIZZLE.first}${SEED}DELETE FROM orders WHERE id = 2;`;
  const rewritten = applyRewrite(DRIZZLE.parent, check([setup, DRIZZLE.parent])[0]);
  const { after } = around(setup, `${rewritten}\nINSERT INTO orders (note) VALUES ('c');`);
  expect(after.orders.map(({ id }) => id)).toEqual([1, 3]);
});

test.each([
  ["a parent that is not made again", SHOP, "DROP TABLE users;"],
  ["a parent that is made again empty", SHOP, `DROP TABLE users;\n${USERS}`],
  ["a cycle", SHOP.replace("name TEXT", "name REFERENCES orders"), REBUILD],
  ["a key that the new parent lacks", SHOP, REBUILD.replace(" PRIMARY KEY", "")],
  ["a string that printing would change", SHOP.replace("note", "note DEFAULT 'a\tb'"), REBUILD],
])("the repair for %s is in prose", (_, setup, text) => {
  const [message] = check([setup, text]);
  expect(applyRewrite(text, message)).toBeUndefined();
  expect(message).toContain('first copy each table that refers to "users"');
});

test("whatever passes keeps its rows when it really runs, and so does every shown rewrite", () => {
  const TABLES = [0, 1, 2, 3];
  const index = fc.constantFrom(...TABLES);
  const action = fc.constantFrom("CASCADE", "CASCADE", "SET NULL", "SET DEFAULT", "NO ACTION");
  const keys = fc.array(fc.tuple(index, action), { maxLength: 2 });
  const step = fc.tuple(fc.constantFrom("rebuild", "rebuild", "renameFirst", "copyOut", "drop"), index);
  const seen = { passed: 0, rewritten: 0 };

  const property = fc.property(
    fc.tuple(...TABLES.map(() => fc.record({ keys, seeded: fc.boolean() }))),
    fc.array(step, { minLength: 1, maxLength: 3 }),
    fc.constantFrom({}, { applied: 0 }, { applied: 0, newDatabase: true }),
    fc.constantFrom("\n", "\n", "\r\n", " "),
    (tables, steps, options, separator) => {
      // Keys lead to the same or an earlier table, so that the rows can be inserted in order.
      const parentOf = (at, to) => Math.min(at, to);
      const create = (name, at) => {
        const columns = tables[at].keys.map(([to, on], n) => `, k${n} REFERENCES T${parentOf(at, to)} ON DELETE ${on}`);
        return `CREATE TABLE ${name} (id INTEGER PRIMARY KEY${columns.join("")})`;
      };
      const seed = ({ keys, seeded }, at) => {
        const values = keys.map(([to]) => (tables[parentOf(at, to)].seeded ? ", 1" : ", NULL")).join("");
        return seeded ? [`INSERT INTO t${at} VALUES (1${values}), (2${values})`] : [];
      };
      const copy = (from, to) => `INSERT INTO ${to} SELECT * FROM ${from}`;
      const write = ([kind, at], n) => {
        const [t, x] = [`t${at}`, `x${n}`];
        return {
          rebuild: [create(x, at), copy(t, x), `DROP TABLE "${t}"`, `ALTER TABLE ${x} RENAME TO ${t}`],
          renameFirst: [`ALTER TABLE ${t} RENAME TO ${x}`, create(t, at), copy(x, t), `DROP TABLE ${x}`],
          copyOut: [
            `CREATE TABLE ${x} AS SELECT * FROM ${t}`,
            `DROP TABLE ${t}`,
            create(t, at),
            copy(x, t),
            `DROP TABLE ${x}`,
          ],
          drop: [`DROP TABLE IF EXISTS ${t}`],
        }[kind];
      };
      const join = (statements) => statements.map((sql) => `${sql};${separator}`).join("");
      const setup = join([...TABLES.map((at) => create(`t${at}`, at)), ...tables.flatMap(seed)]);
      const text = join(steps.flatMap(write));

      const [message] = check([setup, text], options);
      const accepted = message ? applyRewrite(text, message) : text;
      if (!accepted) return;
      expect(check([setup, accepted], options)).toEqual([]);
      let outcome;
      try {
        outcome = around(setup, accepted);
      } catch (error) {
        // A file that fails is rolled back and loses nothing. A rewrite may fail only on a key with no action.
        if (message && !setup.includes("NO ACTION")) throw error;
        return;
      }
      seen[message ? "rewritten" : "passed"]++;
      expect(outcome.before).toMatchObject(outcome.after);
    },
  );
  fc.assert(property, { seed: 1, numRuns: Number(process.env.MIGRATION_RUNS ?? 300) });
  expect(Math.min(seen.passed, seen.rewritten)).toBeGreaterThan(20);
});
