import { rmSync } from "node:fs";
import { join } from "node:path";
import { SQLiteDatabase } from "../../src";
import { PROVIDER_SOURCE } from "../../src/staging/launcher";
import { REBUILD, SCHEMA } from "../slips/shop";
import { ENGINES, ROOT, run, succeeds } from "../support/programs";
import { coreForms, failure, scenarios } from "../support/scenario";

// A saved plan is often applied on another machine, which has nothing that the plan's plugin wrote.

const scenario = scenarios();
const loseFolder = (project) => rmSync(join(project.stackDir, ".terraform", "takoform"), { recursive: true });

/** Plain HCL with a database and, if there are any, its migrations. */
async function writeHcl(project, migrations) {
  const files = Object.keys(migrations).map(
    (path) => `{ path = "${path}", media_type = "application/sql", content_file = "${path}" }`,
  );
  const applied = `
    resource "takoform_sqlite_migration_set" "set" {
      revision_owner = "db"
      files          = [${files.join(", ")}]
    }
    resource "takoform_sqlite_migration_application" "applied" {
      name          = "applied"
      database      = takoform_sqlite_database.db.name
      migration_set = takoform_sqlite_migration_set.set.name
    }`;
  const main = `
    terraform {
      required_providers { takoform = { source = "${PROVIDER_SOURCE}" } }
      backend "local" { path = "../../../test.tfstate" }
    }
    resource "takoform_sqlite_database" "db" { name = "db" }
    ${files.length > 0 ? applied : ""}`;
  for (const [path, text] of Object.entries({ ...migrations, "main.tf": main }))
    project.write({ [`cdktf.out/stacks/test/${path}`]: text });
  await succeeds(
    run("node", [join(ROOT, "bin", "takoform"), "plugin", "install", project.stackDir], { env: project.env }),
  );
}

describe.each(ENGINES)("with %s", (engine) => {
  test.each([
    ["further", SCHEMA, /The plan saw the SQLiteDatabase "db" as uid \S+ but the name now belongs to/],
    ["first", {}, /inconsistent final plan.*store_uids\["SQLiteDatabase db"\]/],
  ])(
    "plain HCL's %s migrations do not run on a database that another stack has made since",
    async (_, before, message) => {
      const { host, project, newProject } = await scenario({ lanes: ["v1beta1"] }, engine);
      await writeHcl(project, before);
      await succeeds(project.apply());
      await writeHcl(project, { ...SCHEMA, "2.sql": "DELETE FROM orders;" });
      await succeeds(project.tf("plan", "-out=saved.tfplan"));
      loseFolder(project);
      await host.remove("SQLiteDatabase");
      const other = newProject();
      await other.deploy((stack) => new SQLiteDatabase(stack, "Db", { name: "db" }));

      expect(await failure(project.tf("apply", "saved.tfplan"))).toMatch(message);
      expect(host.runtime.ledgers.has(other.state().Db.uid)).toBe(false);
    },
  );

  test("a plan that only changes a secret's fromEnv applies", async () => {
    const { host, project } = await scenario({ lanes: ["v2"] }, engine);
    Object.assign(project.env, { OLD: "old", NEW: "new" });
    const build = (fromEnv) => (stack) =>
      coreForms(stack, project, { Version: { secrets: [{ name: "KEY", fromEnv }] } });
    await project.deploy(build("OLD"));
    project.synth(build("NEW"));
    await succeeds(project.tf("plan", "-out=saved.tfplan"));
    loseFolder(project);

    await succeeds(project.tf("apply", "saved.tfplan"));
    expect([host.runtime.plan.workers[0].versions[0].vars.KEY, host.contents().length]).toEqual(["new", 5]);
  });
});

test("plain HCL's pending migrations are checked too, and its old set is deleted", async () => {
  const { host, project } = await scenario({ lanes: ["v1beta1"] });
  await writeHcl(project, SCHEMA);
  await succeeds(project.apply());
  await writeHcl(project, { ...SCHEMA, "2.sql": REBUILD });
  expect(await failure(project.apply())).toContain('"2.sql" drops the table "users"');

  await writeHcl(project, { ...SCHEMA, "2.sql": "CREATE TABLE more (a);" });
  await succeeds(project.apply());
  expect([host.contents().length, await project.changes()]).toEqual([3, []]);
});

test("a damaged journal entry stops no command", async () => {
  const { project } = await scenario();
  await project.deploy((stack) => coreForms(stack, project));
  project.write({ "cdktf.out/stacks/test/.terraform/takoform/default/journal/cut.json": '{"origin":"ht' });

  expect(await project.changes()).toEqual([]);
  await succeeds(project.destroy());
});
