import { writeFileSync } from "node:fs";
import { applyRewrite } from "../support/migration-rewrite";
import { ENGINES, succeeds } from "../support/programs";
import { expectRefusal, FIRST, REBUILD, SCHEMA, serving, shops, UP_AND_DOWN } from "./shop";

const open = shops();
const adding = (files, db = {}) => ({ ...FIRST, code: 2, migrations: { ...SCHEMA, ...files }, db });

test.each(ENGINES)(
  "%s refuses a rebuild that would delete orders, and the rewrite that it shows keeps them",
  async (engine) => {
    const shop = await open("v1beta1", { engine });
    const { stderr } = await expectRefusal(
      shop,
      () => shop.deploy(adding({ "2_users.sql": REBUILD })),
      /"2_users.sql" drops the table "users" on line 8, which would delete the rows of "orders"/,
    );

    await succeeds(shop.deploy(adding({ "2_users.sql": applyRewrite(REBUILD, stderr) })));
    expect(await shop.traffic()).toEqual(serving("2a"));
  },
);

test("a loss that is meant goes through, and the file then deploys as history without that setting", async () => {
  const shop = await open("v2");
  const files = { "2_users.sql": REBUILD.replace(/PRAGMA.*/g, ""), "3_notes.sql": UP_AND_DOWN };
  await succeeds(shop.deploy(adding(files, { allowDataLoss: Object.keys(files) })));
  expect(await shop.traffic()).toEqual({ releases: ["2a"], orders: [0] });

  await succeeds(shop.deploy(adding({ ...files, "4_more.sql": "CREATE TABLE more (a);\nDROP TABLE notes;" })));
});

test("state that has no history, as after an import, learns it from a refresh", async () => {
  const files = { "2_users.sql": REBUILD.replace(/PRAGMA.*/g, "") };
  const shop = await open("v1beta1", { edition: adding(files) });
  const state = shop.project.readState();
  state.resources.find(({ type }) => type.endsWith("_application")).instances[0].attributes.applied_migrations = null;
  writeFileSync(shop.project.path("test.tfstate"), JSON.stringify(state));

  await succeeds(shop.deploy(adding(files)));
  await succeeds(shop.deploy(adding({ ...files, "3_more.sql": "CREATE TABLE more (a);" })));
  expect(await shop.traffic()).toEqual(serving("2a"));
});

test.each([
  ["a down section", { "2_notes.sql": UP_AND_DOWN }, /"2_notes.sql" .*section/],
  ["a down file", { "2_a.up.sql": "CREATE TABLE a (a);", "2_a.down.sql": "DELETE FROM orders;" }, /"2_a.down.sql"/],
])("%s is refused", async (_, files, message) => {
  const shop = await open();
  await expectRefusal(shop, () => shop.deploy(adding(files)), message);
});

describe.each(ENGINES)("with %s", (engine) => {
  test.each([
    ["an edited migration", { "1_shop.sql": "CREATE TABLE other (a);" }, "was edited"],
    ["a pending migration that would lose rows", { "2_users.sql": REBUILD }, "drops the table"],
  ])("%s stops a deploy, and not a destroy", async (_, files, message) => {
    const db = { deletionProtection: false };
    const shop = await open("v1beta1", { engine, edition: { ...FIRST, db } });
    await expectRefusal(shop, () => shop.deploy(adding(files, db)), message);

    await succeeds(shop.destroy(adding(files, db)));
    expect(shop.host.contents()).toEqual([]);
  });
});
