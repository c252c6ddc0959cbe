import ignore from "ignore";
import { undoProblems } from "../../src/migrations/undo";

const named = (paths) => paths.map((path) => ({ path, text: "SELECT 1;" }));

describe("names", () => {
  test.each([
    ["golang-migrate and sqlx", "1_a.down.sql", "*.down.sql", ["1_a.up.sql"]],
    ["a down file alone", "1_a.DOWN.sql", "*.DOWN.sql", []],
    ["Diesel", "2024_a/down.sql", "down.sql", ["2024_a/up.sql"]],
    ["db-migrate", "sqls/1-a-down.sql", "*-down.sql", ["sqls/1-a-up.sql"]],
    ["a twin beside an innocent name", "1_down.sql", "/1_down.sql", ["1_up.sql", "2_add_drop_down.sql"]],
    ["a twin in mid-name", "1_down_users.sql", "/1_down_users.sql", ["1_up_users.sql"]],
    ["a twin without the word", "1_[a]_rollback.sql", "/1_\\[a\\]_rollback.sql", ["1_[a].sql"]],
    ["a leading word", "undo_1.sql", "/undo_1.sql", ["1.sql"]],
    ["a down folder", "db/down/1.sql", "/db/down/", ["db/up/1.sql"]],
    ["a rollbacks folder", "rollbacks/1.sql", "/rollbacks/", ["1.sql"]],
    ["Sqitch's revert", "revert/a.sql", "/revert/", ["deploy/a.sql"]],
    ["Sqitch's verify", "verify/a.sql", "/verify/", ["deploy/a.sql"]],
    ["Flyway", "U1.2__a.sql", "U[0-9]*__*.sql", ["V1.2__a.sql", "Users__a.sql"]],
    ["yoyo", "1.a.rollback.sql", "*.rollback.sql", ["1.a.sql"]],
    ["Postgrator", "001.undo.sql", "*.undo.sql", ["001.do.sql"]],
    ["Postgrator with a description", "001.undo.a.sql", "*.undo.*", ["001.do.a.sql"]],
  ])("refuses %s, with a rule that hides nothing else", (_, path, rule, others) => {
    const files = named([path, ...others]);
    const [problem, ...more] = undoProblems(files, files);
    expect(more).toEqual([]);
    expect(problem).toContain(JSON.stringify(path));
    expect(problem).toContain(`List ${JSON.stringify(rule)} in .takoformignore.`);
    expect(
      ignore()
        .add(rule)
        .filter([path, ...others]),
    ).toEqual(others);
  });

  test("accepts innocent names", () => {
    const files = named([
      ...["1_add_drop_down.sql", "2_sign_up.sql", "3_countdown.sql", "4_undo_history.sql", "5_rollback_reason.sql"],
      ...["6_revert_5.sql", "7_rollback/migration.sql", "downloads/8.sql", "verify/9.sql", "U2F_keys.sql"],
    ]);
    expect(undoProblems(files, files)).toEqual([]);
  });

  test("reports only on the judged files, but looks for twins among all", () => {
    const files = named(["1_down.sql", "1_up.sql", "2_up.sql", "2_down.sql"]);
    expect(undoProblems(files, files.slice(3))).toEqual([expect.stringContaining('"2_down.sql"')]);
  });
});

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("sections, with %s", (_, ending) => {
  const problems = (text) => {
    const files = [{ path: "1.sql", text: text.replaceAll("\n", ending) }];
    return undoProblems(files, files);
  };

  test.each([
    ["-- Up", "-- Down"],
    ["", "--DOWN"],
    ["-- Up", "-- Down: remove the table"],
    ["-- Up Migration", "-- Down Migration"],
    ["-- ==== UP ====", "-- ==== DOWN ===="],
    ["/* Up */", "/* Down */"],
    ["-- UP", "-- ROLLBACK"],
    ["-- migrate:up", "-- migrate:down transaction:false"],
    ["-- +goose Up", "-- +goose Down"],
    ["-- +migrate Up", "-- +migrate Down notransaction"],
    ["-- !Ups", "-- !Downs"],
    ["# --- !Ups", "# --- !Downs"],
    ["-- // create a", "-- //@UNDO"],
    ["", "--//@UNDO"],
    ["", "---- create above / drop below ----"],
    ["-- 1 up", "-- 1 down"],
    ["-- @UP", "-- @DOWN"],
  ])("refuses %j and %j", (up, down) => {
    expect(problems(`${up}\nCREATE TABLE a (x);\n${down}\n-- it's gone\nDROP TABLE a;\n`)).toEqual([
      expect.stringMatching(/^"1.sql" has a down section, from ".*" on line 3, .* Remove that section\.$/),
    ]);
  });

  test.each([
    "-- Up\nCREATE TABLE a (x);\n-- down payment column\nALTER TABLE a ADD y;",
    "CREATE TABLE a (\n  up,\n  -- down\n  y\n);",
    "INSERT INTO a VALUES (-1); -- down\nINSERT INTO a VALUES (1);",
    "INSERT INTO a VALUES ('\n-- migrate:down\n');\nSELECT 1;",
    "/* A file may have\n-- +goose Down\n*/\nSELECT 1;",
    "-- +goose Up\nCREATE TABLE a (x);\n-- +goose Down\n-- DROP TABLE a;\n;",
    "-- migrate:down\n\n-- migrate:up transaction:false\nCREATE TABLE a (x);",
    "--changeset a:1\nCREATE TABLE a (x);\n--rollback DROP TABLE a;\n--rollback\n--changeset a:2\nCREATE TABLE b (x);",
    "-- Rollback of 0004\nDROP TABLE a;",
    "-- Rollback:\n--   DROP TABLE a;\nCREATE TABLE a (x);",
    "-- Down migration: none needed\nCREATE TABLE a (x);",
  ])("accepts %j", (text) => {
    expect(problems(text)).toEqual([]);
  });
});
