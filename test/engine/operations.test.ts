import { AtLeastOnceQueue, SQLiteDatabase } from "../../src";
import { succeeds } from "../support/programs";
import { coreForms, failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const SHORT = { createTimeout: "700ms", updateTimeout: "700ms", deleteTimeout: "700ms" };
const queue = (props) => (stack) =>
  new AtLeastOnceQueue(stack, "Queue", { ...SHORT, deletionProtection: false, ...props });
const isTainted = (project) => project.read("test.tfstate").includes("tainted");

describe.each([
  ["v1beta1", "terraform"],
  ["v2", "tofu"],
])("an Operation that outlasts its timeout, on %s with %s", (lane, engine) => {
  test("fails a create, holds back dependents, and is resumed by the next deploy", async () => {
    const { host, project, proxy } = await scenario({ lanes: [lane], operationDelayMs: Infinity }, engine);
    const build = (timeouts) => (stack) => {
      const resource = new SQLiteDatabase(stack, "Db", timeouts);
      coreForms(stack, project, { Worker: { dependsOn: [resource] }, Bundle: { dependsOn: [resource] } });
    };
    project.synth(build(SHORT));
    expect(await failure(project.apply())).toContain("is still running on the Host");
    const { pending_operation_id: operation } = project.state().Db;
    expect(operation).toEqual(expect.any(String));
    expect(Object.keys(project.state())).toEqual(["Db"]);

    await failure(project.apply());
    expect(project.state().Db.pending_operation_id).toBe(operation);
    expect(isTainted(project)).toBe(false);

    project.synth(build({}));
    await succeeds(project.tf("plan", "-out=resume.tfplan"));
    await host.configure({ operationDelayMs: 0 });
    await succeeds(project.tf("apply", "resume.tfplan"));

    expect(project.state().Db).toMatchObject({ pending_operation_id: null, uid: host.contents()[0].uid });
    const creates = proxy.requests.filter(
      ({ headers, body }) => headers["idempotency-key"] && body.includes("SQLiteDatabase"),
    );
    expect(creates).toHaveLength(1);
    expect(await project.changes()).toEqual([]);
  });

  test.each(["finished", "expired"])("is settled by a refresh once it has %s", async (end) => {
    const { host, project } = await scenario({ lanes: [lane], operationDelayMs: Infinity }, engine);
    project.synth(queue());
    await failure(project.apply());
    await host.configure({ operationDelayMs: 0 });
    if (end === "expired") host.expireRecords();

    expect(await project.changes()).toEqual([]);
    await succeeds(project.apply());
    expect(host.contents()).toMatchObject([{ uid: project.state().Queue.uid }]);
  });

  test("is stored and resumed for an update and a delete too", async () => {
    const { host, project } = await scenario({ lanes: [lane] }, engine);
    await project.deploy(queue({ createTimeout: "1m" }));
    const held = async (command) => {
      await host.configure({ operationDelayMs: Infinity });
      expect(await failure(command())).toContain("is still running on the Host");
      const operation = project.state().Queue.pending_operation_id;
      expect(operation).toEqual(expect.any(String));
      await failure(command());
      expect(project.state().Queue.pending_operation_id).toBe(operation);
      await host.configure({ operationDelayMs: 0 });
      await succeeds(command());
    };

    project.synth(queue({ deliveryDelaySeconds: 5 }));
    await held(() => project.apply());
    expect(host.contents()).toMatchObject([{ spec: { deliveryDelaySeconds: 5 } }]);
    expect(project.state().Queue).toMatchObject({
      generation: "2",
      delivery_delay_seconds: 5,
      pending_operation_id: null,
    });

    await held(() => project.destroy());
    expect(host.contents()).toEqual([]);
  });
});

test("a create that fails while nobody waits is made again by the next deploy", async () => {
  const { host, project } = await scenario();
  project.write({ "sql/1.sql": "oops" });
  const build = (timeouts) => (stack) =>
    new SQLiteDatabase(stack, "Db", { migrations: project.path("sql"), ...timeouts });
  host.runtime.refusedSql.add("1.sql");
  project.synth(build());
  await failure(project.apply());
  await host.configure({ operationDelayMs: Infinity });
  project.synth(build(SHORT));
  await failure(project.apply());
  await host.configure({ operationDelayMs: 0 });

  host.runtime.refusedSql.clear();
  expect((await succeeds(project.apply())).text).toMatch(/Operation \S+ failed.*1 added, 0 changed, 0 destroyed/);
});

describe("on v2", () => {
  test("a failed Operation leaves a resource that the next deploy repairs in place", async () => {
    const { host, project } = await scenario({ lanes: ["v2"] });
    host.failNextOperation("SQLiteDatabase");
    project.synth((stack) => new SQLiteDatabase(stack, "Db"));

    expect(await failure(project.apply())).toContain("effect: partial");
    const { uid, ready } = project.state().Db;
    expect([ready, isTainted(project)]).toEqual([false, false]);
    expect(await project.changes()).toEqual(["update takoform_sqlite_database.Db"]);
    await succeeds(project.apply());
    expect(project.state().Db).toMatchObject({ uid, ready: true, failure_reason: null, generation: "2" });
  });

  test("a worker is ready only on its own evidence", async () => {
    const { project } = await scenario({ lanes: ["v2"] });
    await project.deploy((stack) => coreForms(stack, project));
    expect(project.state().Worker.ready).toBe(false);

    await succeeds(project.apply("-refresh-only"));
    expect(project.state().Worker.ready).toBe(true);
  });

  test("an Offering is taken unasked only if it is the only one", async () => {
    const [small, large] = ["small", "large"].map((id) => ({ id, revision: "1" }));
    const { host, project } = await scenario({ lanes: ["v2"], offerings: [small] });
    const databases =
      (...names) =>
      (stack) =>
        names.forEach((name) => new SQLiteDatabase(stack, name));
    await project.deploy(databases("A"));

    await host.configure({ offerings: [small, large] });
    project.synth(databases("A", "B"));
    expect(await failure(project.apply())).toMatch(/needs an Offering.*large.*small/);
    await project.deploy(databases("A", "B"), { provider: { offerings: { SQLiteDatabase: "large" } } });
    expect(project.state()).toMatchObject({ A: { offering: "small" }, B: { offering: "large" } });
  });
});
