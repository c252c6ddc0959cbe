import { Code, ObjectBucket, SQLiteDatabase, WorkerApp } from "../../src";
import { LIKE_TAKOSERVER } from "../../src/host";
import { succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const KINDS = ["ObjectBucket", "WorkerVersion", "WorkerDeployment", "SQLiteMigrationSet", "SQLiteMigrationApplication"];
const OLDEST = ["0.2.0", "0.5.0", "0.4.0", "0.2.0", "0.2.0"];
const only = (versions) => Object.fromEntries(KINDS.map((kind, at) => [kind, [versions[at]]]));

/** The versions on the Host, in the order of KINDS. */
const versionsOn = (host) =>
  KINDS.flatMap((kind) => host.contents().flatMap((each) => (each.kind === kind ? each.form.split("/").at(-2) : [])));

const site =
  (project, buckets = { FILES: {} }) =>
  (stack) => {
    project.write({ "sql/1.sql": "CREATE TABLE t (a);" });
    const DB = new SQLiteDatabase(stack, "Db", { migrations: project.path("sql") });
    const bound = Object.entries(buckets).map(([name, props]) => [name, new ObjectBucket(stack, name, props)]);
    new WorkerApp(stack, "Api", {
      code: Code.fromDirectory(project.path("dist")),
      bindings: { DB, ...Object.fromEntries(bound) },
    });
  };

test.each([
  ["every version", {}, ["0.3.0", "0.7.0", "0.6.0", "0.4.0", "0.4.0"]],
  ["takoserver's versions", LIKE_TAKOSERVER.formVersions, ["0.2.0", "0.5.0", "0.4.0", "0.4.0", "0.4.0"]],
  ["only the oldest", only(OLDEST), OLDEST],
  [
    "newer Forms that nothing can use",
    { WorkerDeployment: ["0.4.0"], SQLiteMigrationApplication: ["0.3.0"] },
    ["0.2.0", "0.5.0", "0.4.0", "0.3.0", "0.3.0"],
  ],
])("on a Host with %s, a new stack takes the newest set that fits", async (_, formVersions, expected) => {
  const { host, project } = await scenario({ lanes: ["v2"], formVersions });
  await project.deploy(site(project));
  expect([versionsOn(host), await project.changes()]).toEqual([expected, []]);
});

test("a deployed stack keeps its Forms, adds what fits them, and moves its migrations on without rerunning any", async () => {
  const { host, project } = await scenario({ lanes: ["v2"], formVersions: only(OLDEST) });
  await project.deploy(site(project));
  const { SQLiteMigrationSet, SQLiteMigrationApplication } = LIKE_TAKOSERVER.formVersions;
  await host.configure({ formVersions: { SQLiteMigrationSet, SQLiteMigrationApplication } });
  expect(await project.changes()).toEqual([]);

  host.runtime.refusedSql.add("1.sql").add("2.sql");
  project.write({ "sql/2.sql": "CREATE TABLE u (a);", "dist/index.js": workerSource("two") });
  project.synth(site(project, { FILES: {}, MORE: {} }));
  expect(await failure(project.apply())).toContain("2.sql");
  host.runtime.refusedSql.delete("2.sql");
  await succeeds(project.tf("plan", "-out=saved.tfplan"));
  await succeeds(project.tf("apply", "saved.tfplan"));

  expect(versionsOn(host)).toEqual(["0.2.0", "0.2.0", "0.5.0", "0.4.0", "0.4.0", "0.4.0"]);
  expect([...host.runtime.ledgers.values()].flat().map(({ path }) => path)).toEqual(["1.sql", "2.sql"]);
  expect(await project.changes()).toEqual([]);
});

test("a pin decides for its Form and for what that must fit, and never moves a deployed resource", async () => {
  const { host, project, proxy } = await scenario({ lanes: ["v2"] });
  const options = { provider: { formVersions: { WorkerDeployment: "0.4.0", SQLiteMigrationApplication: "0.3.0" } } };
  await project.deploy(site(project), options);
  expect(versionsOn(host)).toEqual(["0.2.0", "0.5.0", "0.4.0", "0.3.0", "0.3.0"]);

  proxy.requests.length = 0;
  project.synth(site(project, { FILES: {}, NEW: { formVersion: "0.3.0" } }));
  expect(await failure(project.apply())).toMatch(
    /WorkerDeployment 0.4.0 cannot refer to the WorkerVersion .* is 0.7.0/,
  );
  project.synth(site(project, { FILES: { formVersion: "0.3.0" } }));
  expect(await failure(project.apply())).toContain("has Form version 0.2.0, and cannot move");
  expect(proxy.mutations()).toEqual([]);
  expect(() => project.synth(site(project, { FILES: { formVersion: "9" } }))).toThrow(
    'no ObjectBucket "9". Pin one of',
  );
});

test("an import by name finds any version", async () => {
  const { project, newProject } = await scenario({ lanes: ["v2"] });
  await project.deploy((stack) => new ObjectBucket(stack, "Files", { name: "files" }));
  const importer = newProject();
  await importer.deploy((stack) => new ObjectBucket(stack, "Files", { name: "files" }).importFrom("files"));
  expect(importer.state().Files.form_definition_version).toBe("0.3.0");
});
