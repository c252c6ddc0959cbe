import { rmSync } from "node:fs";
import { succeeds } from "../support/programs";
import { failure } from "../support/scenario";
import { onLocalHost } from "../support/skips";
import { EXTERNAL, TARGET_LANES } from "../support/target";
import { Bench, pluginsEnd, pluginsOf } from "./support/bench";
import { PASSING, throttled } from "./support/faults";
import { importIdIn } from "./support/promise";
import { FIRST } from "./support/stack";

const SECOND = { code: 2, migrations: 2, cron: 2 };
const ONLY_DATABASE = "-target=takoform_sqlite_database.Db";
const SETTINGS = EXTERNAL
  ? [false, true].map((operations) => ({ lane: TARGET_LANES[0], operations }))
  : [
      { lane: "v1beta1", operations: false },
      { lane: "v2", operations: true },
    ];

describe.each(SETTINGS)("through Terraform on $lane, with Operations: $operations", (setting) => {
  let bench, project;
  beforeEach(async () => {
    bench = await Bench.start(setting);
    project = bench.project;
    bench.synth(FIRST);
  });
  afterEach(() => bench.close());

  async function killAt(kind, ...args) {
    const engine = await bench.applyUntil(kind, ...args);
    engine.signal("SIGKILL");
    await engine.done;
    await bench.finishUnanswered();
  }

  const loseJournal = () => rmSync(`${project.stackDir}/.terraform/takoform`, { recursive: true });

  /** Checks that the Host holds what state records and no more, and that nothing is left to do. */
  async function expectConverged(database) {
    const contents = await bench.contents();
    const recorded = Object.values(project.state()).map(({ name, uid }) => [name, uid]);
    expect(contents).toEqual(Object.fromEntries(recorded));
    expect(contents.db).toBe(database ?? contents.db);
    await succeeds(project.tf("plan", "-detailed-exitcode"));
  }

  test("passing faults are absorbed by a create, a code change and a destroy", async () => {
    const kinds = ["SQLiteMigrationSet", "SQLiteMigrationApplication", "WorkerBundle", "WorkerVersion"];
    const strikes = Object.values(PASSING).flatMap(({ strike, timing }) => (timing ? [] : strike));
    const strikeAll = () =>
      Promise.all([
        ...kinds.flatMap((kind, at) => strikes.slice(at, at + 3).map((strike) => bench.strikeAt(kind, strike))),
        bench.strikeAt("WorkerDeployment", (exchange) => throttled(exchange, 1)),
      ]);

    await Promise.all([strikeAll(), succeeds(project.apply())]);
    const { db } = await bench.contents();
    bench.synth(SECOND);
    await Promise.all([strikeAll(), succeeds(project.apply())]);
    await expectConverged(db);

    const lost = bench.strikeAt("SQLiteDatabase", PASSING["a reply dropped after the Host acted"].strike);
    await Promise.all([lost, succeeds(project.destroy())]);
    expect(await bench.contents()).toEqual({});
  });

  test("Ctrl-C during a hang stops within two seconds, with state saved", async () => {
    const engine = await bench.applyUntil("WorkerVersion");
    const pressed = Date.now();
    engine.signal("SIGINT");
    const { code } = await engine.done;

    expect(Date.now() - pressed).toBeLessThan(2000);
    expect(code).toBe(1);
    await pluginsEnd(engine);
    const { db } = await bench.contents();
    expect(project.state().Db.uid).toBe(db);
    await succeeds(project.apply());
    await expectConverged(db);
  });

  test.each([
    ["Terraform", ({ child }) => child.kill("SIGKILL")],
    ["the plugin", (_, [plugin]) => process.kill(plugin, "SIGKILL")],
    ["its launcher", (_, [, launcher]) => process.kill(launcher, "SIGKILL")],
    ["all three", (engine) => engine.signal("SIGKILL")],
  ])("after kill -9 of %s, an edited stack converges and no plugin is left", async (_, kill) => {
    const engine = await bench.applyUntil("SQLiteMigrationApplication");
    const processes = await pluginsOf(engine);
    expect(processes).toHaveLength(2);
    kill(engine, processes);
    await engine.done;
    await pluginsEnd(engine);

    const { db } = await bench.contents();
    bench.synth(SECOND);
    await succeeds(project.apply());
    await expectConverged(db);
  });

  test("without the journal, a half-made database is left alone, and the printed line imports it", async () => {
    await killAt("SQLiteDatabase", ONLY_DATABASE);
    loseJournal();

    const text = await failure(project.apply());
    const { db } = await bench.contents();
    expect(text).toContain(`uid ${db}`);
    await succeeds(project.tf("import", "takoform_sqlite_database.Db", importIdIn(text)));
    await succeeds(project.apply());
    await expectConverged(db);
  });

  test("without the journal, the printed line also imports a revision that replaces one in state", async () => {
    await succeeds(project.apply());
    const changed = { ...FIRST, code: 2 };
    bench.synth(changed);
    await killAt("WorkerVersion");
    loseJournal();

    const text = await failure(project.apply());
    bench.synth({ ...changed, imports: { "test/Api/Version": importIdIn(text) } });
    await succeeds(project.apply());
    await expectConverged();
  });

  test("a destroy names a half-made database that state lacks", async () => {
    await killAt("SQLiteDatabase", ONLY_DATABASE);
    expect((await succeeds(project.destroy())).text).toMatch(/may have made SQLiteDatabase "db"/);
  });

  test("a half-made database that is removed from the stack is kept and reported", async () => {
    await killAt("SQLiteDatabase");

    bench.synth({ ...FIRST, bare: true });
    expect((await succeeds(project.apply())).text).toMatch(/left resources behind.*SQLiteDatabase "db"/);
    expect(await bench.contents()).toHaveProperty("db");
  });

  test("a saved destroy plan spares another writer's resource of the same name", async () => {
    bench.synth({ ...FIRST, bare: true });
    await succeeds(project.apply());
    await succeeds(project.tf("plan", "-destroy", "-out=saved"));
    const theirs = await bench.recreate("EdgeKVNamespace", "other");

    // A v2 delete goes by uid, and finds ours gone.
    const { text } = await project.tf("apply", "saved");
    expect(text).toContain(setting.lane === "v2" ? "Apply complete" : `now belongs to uid ${theirs}`);
    expect(await bench.contents()).toEqual({ other: theirs });
  });

  onLocalHost.test("a Host restart and expired records are absorbed", async () => {
    const restarted = bench.strikeAt("WorkerBundle", async ({ forward, response }) => {
      await forward();
      await bench.host.restart();
      response.destroy();
    });
    await Promise.all([restarted, succeeds(project.apply())]);
    const expired = bench.strikeAt("WorkerCronTrigger", async ({ forward, response }) => {
      await forward();
      await bench.host.configure({ operationDelayMs: 0 });
      bench.host.expireRecords();
      response.destroy();
    });
    bench.synth({ ...FIRST, cron: 2 });
    await Promise.all([expired, succeeds(project.apply())]);
    await expectConverged();
  });
});
