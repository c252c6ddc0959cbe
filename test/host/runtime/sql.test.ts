import { RuntimeRefusal } from "../../../src/host/runtime-contract";
import { useHost } from "./harness";

const host = useHost();
const database = () => expect.getState().currentTestName;
const migrate = (path, sql) => host.runtime.migrate(database(), { path, digest: `sha256:${path}` }, sql);
const run = (probe) => host.run(probe, { DB: ["SQLiteDatabase", database()] });

beforeEach(() =>
  migrate(
    "1.sql",
    `CREATE TABLE t (id INTEGER PRIMARY KEY, v UNIQUE);
     CREATE TABLE child (id REFERENCES t DEFERRABLE INITIALLY DEFERRED);`,
  ),
);

test("values go in and come out as they were", async () => {
  const values = [null, 1.5, -9007199254740991, "é;'\u0000x", { encoding: "base64", data: "AP8=" }];
  const probe = `const values = ${JSON.stringify(values)};
    return [await env.DB.execute("INSERT INTO t (v) VALUES (?), (?), (?), (?), (?); -- done", values),
      await env.DB.execute("SELECT v FROM t ORDER BY id")];`;
  expect(await run(probe)).toEqual([
    { rows: [], rowsWritten: 5 },
    { rows: values.map((v) => ({ v })), rowsWritten: 0 },
  ]);
});

test("a whole number stays whole as text", async () => {
  await migrate("2.sql", "CREATE TABLE notes (body TEXT)");
  const probe = `return (await env.DB.execute("INSERT INTO notes VALUES (?) RETURNING body, ? / 2 AS half, ?2 || '', :x * :x AS square", [1, 7, 1.5])).rows`;
  expect(await run(probe)).toEqual([{ body: "1", half: 3, "?2 || ''": "7", square: 2.25 }]);
});

test("a query rolls back, and a transaction commits", async () => {
  const probe = `return [await env.DB.query("INSERT INTO t VALUES (1, 'q') RETURNING v"),
    await env.DB.transaction([{ sql: "INSERT INTO t VALUES (1, ?1)", params: ["t"] }, { sql: "SELECT v FROM t" }])];`;
  expect(await run(probe)).toEqual([
    { rows: [{ v: "q" }], rowsWritten: 0 },
    {
      results: [
        { rows: [], rowsWritten: 1 },
        { rows: [{ v: "t" }], rowsWritten: 0 },
      ],
    },
  ]);
});

const INSERT = `{ sql: "INSERT INTO t VALUES (1, 1)" }`;
const counting = (count) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;

test.each([
  [`query("/* DROP; */ SELECT 'BEGIN; --' AS [a;b]")`, "ok"],
  [`query("EXPLAIN QUERY PLAN SELECT * FROM t")`, "ok"],
  [`query("${counting(10000)} SELECT i FROM n")`, "ok"],
  [`query("${counting(10001)} SELECT i FROM n")`, "sql_error"],
  [`query("${counting(9)} SELECT zeroblob(1000000) AS v FROM n")`, "sql_error"],
  [`execute("INSERT INTO t VALUES (1, 1); SELECT 1")`, "sql_error"],
  [`execute("-- nothing")`, "sql_error"],
  [`execute("/**/ begin")`, "sql_error"],
  [`execute("DROP TABLE t")`, "sql_error"],
  [`execute("PRAGMA foreign_keys = OFF")`, "sql_error"],
  [`execute("DELETE FROM sqlite_schema")`, "sql_error"],
  [`execute("DELETE FROM _cf_KV")`, "sql_error"],
  [`execute("INSERT INTO child VALUES (9)")`, "sql_error"],
  [`execute("INSERT OR ROLLBACK INTO t VALUES (1, 1), (1, 1)")`, "sql_error"],
  [`execute("SELECT ?", [])`, "sql_error"],
  [`execute("SELECT ?", [{ encoding: "base64", data: "AP8" }])`, "sql_error"],
  [`execute("SELECT ?", ["x".repeat(1000001)])`, "sql_error"],
  [`execute("SELECT ?", [true])`, "TypeError"],
  [`execute("SELECT ?", [new Uint8Array(1)])`, "TypeError"],
  [`execute("SELECT ?", [NaN])`, "numeric_out_of_range"],
  [`execute("INSERT INTO t VALUES (1, 9007199254740993) RETURNING v")`, "numeric_out_of_range"],
  [`transaction([${INSERT}, ${INSERT}])`, "sql_error"],
  [`transaction([])`, "TypeError"],
])("%s gives %s, and writes nothing", async (call, expected) => {
  const probe = `return [await outcome(() => env.DB.${call}), (await env.DB.query("SELECT * FROM t")).rows]`;
  expect(await run(probe)).toEqual([expected, []]);
});

test("a migration may have triggers, comments, CRLF and a byte order mark", async () => {
  const lines = [
    "\ufeffCREATE TRIGGER shout AFTER INSERT ON t BEGIN -- it's; here",
    "  UPDATE t SET v = CASE WHEN v IS NULL THEN 'none' ELSE upper(v) END;",
    "END;;",
    "INSERT INTO t VALUES (1, 'a;\r\nb');",
    "-- the end",
  ];
  await migrate("2.sql", lines.join("\r\n"));
  await migrate("3.sql", "-- nothing yet");
  expect(await run(`return (await env.DB.query("SELECT v FROM t")).rows`)).toEqual([{ v: "A;\r\nB" }]);
  expect((await host.runtime.appliedMigrations(database())).map(({ path }) => path)).toEqual([
    "1.sql",
    "2.sql",
    "3.sql",
  ]);
});

test.each([
  ["SELEC 1", /^2\.sql:3: .*syntax error/],
  ["COMMIT", /^2\.sql:3: .*already runs in a transaction/],
  ["INSERT INTO child VALUES (9)", /^2\.sql.*FOREIGN KEY in child/],
])("a migration that ends in %s is refused, and leaves no trace", async (bad, message) => {
  const error = await migrate("2.sql", `CREATE TABLE half (a);\n\n${bad};`).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RuntimeRefusal);
  expect(error.message).toMatch(message);
  expect(await host.runtime.appliedMigrations(database())).toEqual([{ path: "1.sql", digest: "sha256:1.sql" }]);
  await migrate("2.sql", "CREATE TABLE half (a)");
});
