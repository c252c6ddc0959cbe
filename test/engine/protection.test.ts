import { Construct } from "constructs";
import { AtLeastOnceQueue, Code, SQLiteDatabase, TakoformResource, WorkerApp } from "../../src";
import { everyForm, everyFormFiles } from "../support/every-form";
import { ENGINES, succeeds } from "../support/programs";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const TWO_WAYS = /Deletion protection is on.*deletionProtection to false.*movedFrom\("Db"\)/;

function site(scope, project, id, props) {
  project.write({ "sql/1.sql": "CREATE TABLE t (a);" });
  const db = new SQLiteDatabase(scope, id, { migrations: project.path("sql"), ...props });
  return {
    db,
    api: new WorkerApp(scope, "Api", { code: Code.fromDirectory(project.path("dist")), bindings: { DB: db } }),
  };
}

test.each(ENGINES)(
  "%s refuses every way of losing data at plan time, until protection is turned off",
  async (engine) => {
    const { host, project, proxy } = await scenario({}, engine);
    await project.deploy((stack) => site(stack, project, "Db"));
    proxy.requests.length = 0;
    const refused = async (build, command = () => project.apply()) => {
      project.synth(build);
      expect(await failure(command())).toMatch(TWO_WAYS);
    };

    await refused(
      (stack) => site(stack, project, "Db"),
      () => project.destroy(),
    );
    await refused(
      (stack) => site(stack, project, "Db"),
      () => project.apply("-replace=takoform_sqlite_database.Db"),
    );
    await refused((stack) => site(stack, project, "Db", { name: "other" }));
    await refused((stack) => site(stack, project, "Db", { name: "other", deletionProtection: false }));
    await refused((stack) => site(stack, project, "Renamed"));
    await refused(() => {});
    await project.deploy((stack) => site(stack, project, "Db", { deletionProtection: false }));
    expect(proxy.mutations()).toEqual([]);

    await succeeds(project.destroy());
    expect(host.contents()).toEqual([]);
  },
);

test("an unprotected database that a Worker binds is replaced only under another name", async () => {
  const { project } = await scenario();
  await project.deploy((stack) => site(stack, project, "Db", { deletionProtection: false }));
  expect(await failure(project.apply("-replace=takoform_sqlite_database.Db"))).toContain("needs another name");

  await project.deploy((stack) => site(stack, project, "Db", { deletionProtection: false, name: "fresh" }));
  expect(project.state().Db.name).toBe("fresh");
});

test("a tainted database is not deleted either", async () => {
  const { host, project } = await scenario();
  await project.deploy((stack) => new SQLiteDatabase(stack, "Db"));
  const before = host.contents();
  await succeeds(project.tf("taint", "takoform_sqlite_database.Db"));

  expect(await failure(project.apply())).toMatch(TWO_WAYS);
  expect(host.contents()).toEqual(before);
});

test("every Form that holds data is protected by default", async () => {
  const { project } = await scenario({ lanes: ["v1"] });
  everyFormFiles(project);
  await project.deploy((stack) => everyForm(stack, project, { classes: true, protect: null }));

  const refused = (await failure(project.destroy())).matchAll(/Cannot plan (\w+)/g);
  expect(new Set(Array.from(refused, (match) => match[1]))).toEqual(
    new Set([
      "EdgeKVNamespace",
      "ObjectBucket",
      "SQLiteDatabase",
      "AtLeastOnceQueue",
      "ActorNamespace",
      "DurableWorkflow",
    ]),
  );
});

test("a moved construct keeps all its resources, their derived names included", async () => {
  const { host, project, proxy } = await scenario();
  await project.deploy((stack) => site(stack, project, "Db"));
  const before = host.contents();
  proxy.requests.length = 0;

  await project.deploy((stack) => {
    const { db, api } = site(new Construct(stack, "Shop"), project, "Orders");
    db.movedFrom("Db");
    api.movedFrom("Api");
  });
  await project.deploy((stack) => {
    const group = new Construct(stack, "Store");
    TakoformResource.recordMove(group, "Shop");
    site(group, project, "Orders");
  });

  expect(proxy.mutations()).toEqual([]);
  expect(host.contents()).toEqual(before);
  expect(await project.changes()).toEqual([]);
});

test("a WorkerApp's consumers stay when their queues' constructs are moved", async () => {
  const { project, proxy } = await scenario();
  const build = (paths, previous) => (stack) => {
    const queues = paths.map((path, index) => {
      const [group, id] = path.split("/");
      const queue = new AtLeastOnceQueue(new Construct(stack, group), id, { messageRetentionSeconds: 600 });
      if (previous) queue.movedFrom(previous[index]);
      return { queue };
    });
    new WorkerApp(stack, "Api", { code: Code.fromDirectory(project.path("dist")), consumers: queues });
  };
  await project.deploy(build(["A/Jobs", "B/Jobs", "C/Mail"]));
  proxy.requests.length = 0;

  await project.deploy(build(["A/Tasks", "D/Tasks", "C/Post"], ["A/Jobs", "B/Jobs", "C/Mail"]));
  expect(proxy.mutations()).toEqual([]);
  expect(await project.changes()).toEqual([]);
});
