import { Code, SQLiteDatabase, WorkerApp } from "../../src";
import { CACHE_MODES, cacheFiles } from "../support/caches";
import { everyForm, everyFormFiles } from "../support/every-form";
import { workerSource } from "../support/project";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const ID = /\b[a-z]+_[0-9a-f]{24}\b/g;

/** Takes a stack through its life, and gives what each command printed last, sent and left on the Host. */
async function lifeOfAStack(lane, caches) {
  const { host, project, proxy } = await scenario({ lanes: [lane], environment: { TAKOFORM_SECRET_KEY: "x" } });
  Object.assign(project, { caches }).env.A = project.env.B = "value";
  const names = new Map();
  const log = [];
  const run = async (...args) => {
    const { code, stdout } = await project.tf(...args);
    for (const { uid, name } of host.contents()) names.set(uid, name);
    const sent = proxy.requests.filter(({ method, path }) => method === "PUT" && /blobs|manifests/.test(path));
    log.push({
      args,
      code,
      summary: stdout.match(/^(Plan:|Apply complete|Destroy complete|No changes).*/gm),
      mutations: proxy
        .mutations()
        .map((line) => line.replace(ID, (uid) => names.get(uid)))
        .sort(),
      blobs: [...new Set(sent.flatMap(({ path }) => /blobs\/(.*)/.exec(path)?.[1] ?? []))].sort(),
      contents: host
        .contents()
        .map(({ name, generation }) => `${name} ${generation}`)
        .sort(),
    });
    proxy.requests.length = 0;
  };
  const synth = (edition, { fromEnv = "A", canaryPercent } = {}) => {
    everyFormFiles(project, edition);
    project.write({ "api/index.js": workerSource(`api ${edition}`) }).synth((stack) => {
      const { SQLiteDatabase: DB } = everyForm(stack, project, { edition });
      const code = Code.fromDirectory(project.path("api"));
      new WorkerApp(stack, "Api", { code, bindings: { DB }, secrets: [{ name: "KEY", fromEnv }], canaryPercent });
    });
  };
  const apply = () => run("apply", "-auto-approve");
  const savedPlan = () => run("plan", "-out=saved.tfplan").then(() => run("apply", "saved.tfplan"));

  synth(1);
  await apply();
  await run("plan", "-detailed-exitcode");
  synth(1, { fromEnv: "B" });
  await savedPlan();
  synth(2, { canaryPercent: 10 });
  host.runtime.refusedSql.add("2_second.sql");
  await apply();
  host.runtime.refusedSql.clear();
  await savedPlan();
  await host.remove("EdgeKVNamespace");
  synth(2);
  await apply();
  await run("destroy", "-auto-approve");
  return { log, cached: cacheFiles(project).length > 0 };
}

describe.each(["v1beta1", "v2"])("on %s", (lane) => {
  let usual;

  test("the usual run has caches, and fails only on its bad migration", async () => {
    usual = await lifeOfAStack(lane, "kept");
    expect(usual.log.map(({ code }) => code)).toEqual([0, 0, 0, 0, 1, 0, 0, 0, 0]);
    expect([usual.cached, usual.log.at(-1).contents]).toEqual([true, []]);
  });

  test.each(Object.keys(CACHE_MODES).slice(1))(
    "results and mutations are the same with the caches %s",
    async (mode) => {
      expect((await lifeOfAStack(lane, mode)).log).toEqual(usual.log);
    },
  );

  test("an upload that was started early still ends at its resource's createTimeout", async () => {
    const { project, proxy } = await scenario({ lanes: [lane] });
    project.write({ "sql/1.sql": "CREATE TABLE t (a);" });
    project.synth((stack) => new SQLiteDatabase(stack, "Db", { migrations: project.path("sql"), createTimeout: "2s" }));
    // No blob is ever answered. If the step waited for the early upload, this test would outlast its own limit.
    proxy.intercept = ({ path, forward }) => (path.includes("/blobs/") ? undefined : forward());

    expect(await failure(project.apply())).toMatch(
      /Cannot create SQLiteMigrationSet.*did not finish within createTimeout/,
    );
  }, 60_000);
});
