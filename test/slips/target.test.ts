import os from "node:os";
import { LocalBackend } from "cdktf";
import { Code, EdgeKVNamespace, ModuleWorker, SQLiteDatabase, TakoformProvider, WorkerApp } from "../../src";
import { refusal } from "../faults/support/faults";
import { succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { coreForms, failure, scenarios } from "../support/scenario";
import { expectRefusal, FIRST, SCHEMA, serving, shops } from "./shop";

const open = shops();
const scenario = scenarios();
const database = (props) => (stack) => new SQLiteDatabase(stack, "Db", { name: "db", ...props });

describe("another space", () => {
  const WRONG = /deployed with the space "local", and the provider's space is now "staging". Correct TAKOFORM_SPACE/;

  test("in TAKOFORM_SPACE stops a destroy and every deploy, with one error", async () => {
    const loose = { ...FIRST, db: { deletionProtection: false } };
    const shop = await open("v1beta1", { edition: loose });
    const staging = { TAKOFORM_SPACE: "staging" };
    for (const command of [
      () => shop.destroy(loose, staging),
      () => shop.run(loose, ["destroy", "-auto-approve", "-refresh=false"], staging),
      () => shop.deploy({ ...loose, code: 2 }, staging),
      () => shop.deploy({ ...loose, mode: "b" }, staging),
    ])
      expect((await expectRefusal(shop, command, WRONG)).text.match(/Error: /g)).toHaveLength(1);
  });

  test("in the provider's props moves nothing, and resources that name their space may stay", async () => {
    const { host, project, proxy } = await scenario();
    const build = (space) => (stack) => coreForms(stack, project, { Worker: { space }, Bundle: { space } });
    await project.deploy(build(), { provider: { space: "local" } });
    proxy.requests.length = 0;
    const staging = { provider: { space: "staging" } };
    project.synth(build(), staging);
    for (const command of [() => project.apply(), () => project.destroy()])
      expect(await failure(command())).toMatch(WRONG);

    await project.deploy(build("local"), staging);
    expect(proxy.mutations()).toEqual([]);
    await succeeds(project.destroy());
    expect(host.contents()).toEqual([]);
  });
});

describe("another lane", () => {
  test("leaves new code, assets, migrations, stores and rollouts on the lane of their worker", async () => {
    const { host, project } = await scenario();
    project.write({ "public/a.txt": "a", "sql/1.sql": "CREATE TABLE t (a);" });
    const code = () => Code.fromDirectory(project.path("dist"));
    await project.deploy((stack) => new WorkerApp(stack, "Api", { code: code(), bindings: { DB: database()(stack) } }));

    project.env.TAKOFORM_HOST_API = "v2";
    project.write({ "dist/index.js": workerSource("two") });
    for (const canaryPercent of [100, undefined]) {
      project.synth((stack) => {
        const bindings = {
          DB: database({ migrations: project.path("sql") })(stack),
          KV: new EdgeKVNamespace(stack, "Kv"),
        };
        const assets = { directory: project.path("public") };
        new WorkerApp(stack, "Api", { code: code(), assets, bindings, crons: ["0 0 * * *"], canaryPercent });
      });
      await succeeds(project.tf("plan", "-out=saved.tfplan"));
      await succeeds(project.tf("apply", "saved.tfplan"));
      expect(new Set(host.contents().map(({ lane }) => lane))).toEqual(new Set(["v1beta1"]));
    }
    expect(host.contents()).toHaveLength(11);
  });

  test("for a new worker is refused if it binds a deployed store, and removing the setting recovers", async () => {
    const { host, project } = await scenario();
    await project.deploy(database());
    project.synth(
      (stack) =>
        new WorkerApp(stack, "Api", {
          code: Code.fromDirectory(project.path("dist")),
          bindings: { DB: database()(stack) },
        }),
    );

    project.env.TAKOFORM_HOST_API = "v2";
    expect(await failure(project.apply())).toMatch(
      /on lane v2, and refers to the SQLiteDatabase "db" at test\/Db on lane v1beta1/,
    );
    expect(host.contents()).toHaveLength(1);
    delete project.env.TAKOFORM_HOST_API;
    await succeeds(project.apply());
  });
});

describe("a second state in the same folder", () => {
  test("is not given what the first one made, and cannot delete it", async () => {
    const loose = { ...FIRST, db: { deletionProtection: false } };
    const shop = await open("v2", { edition: loose });
    const second = { ...loose, state: "second", migrations: { ...SCHEMA, "2.sql": "DELETE FROM orders;" } };
    await expectRefusal(shop, () => shop.deploy(second), /already exists on the Host/);
    await succeeds(shop.destroy(second));

    await succeeds(shop.deploy(loose));
    expect(await shop.traffic()).toEqual(serving("1a"));
  });

  test("is not given what the first one's interrupted deploy made, which the first one still resumes", async () => {
    const { host, project, proxy } = await scenario();
    const use = async (name) => {
      project.synth(database(), { backend: (stack) => new LocalBackend(stack, { path: `../../../${name}.tfstate` }) });
      await succeeds(project.tf("init", "-reconfigure"));
    };
    await use("test");
    project.env.TMPDIR = project.dir; // A plugin that is killed leaves its folder there.
    const engine = project.startEngine("apply", "-auto-approve");
    proxy.intercept = async ({ method, forward }) =>
      method === "PUT" ? forward().then(() => void engine.signal("SIGKILL")) : forward();
    await engine.done;
    proxy.intercept = ({ forward }) => forward();

    await use("second");
    expect(await failure(project.apply())).toContain("already exists on the Host");
    await use("test");
    await succeeds(project.apply());
    expect(host.contents()).toMatchObject([{ uid: project.state().Db.uid }]);
  });
});

describe.each(["v1beta1", "v2"])("on %s, a token that sees nothing", (lane) => {
  /** Answers another tenant as a Host does: with not-found for every resource. */
  function twoTenants({ host, proxy }) {
    proxy.intercept = (exchange) => {
      const { headers, method, path, forward } = exchange;
      if (headers.authorization !== "Bearer tenant-2" || method !== "GET" || !path.includes("/resources"))
        return forward({ headers: { ...headers, authorization: `Bearer ${host.token}` } });
      if (path.includes("/resources?")) return { status: 200, body: JSON.stringify({ items: [], nextCursor: null }) };
      return refusal(exchange, 404, { formref: "resource_not_found", v2: "not_found" });
    };
  }

  test.each([
    ["a protected database", database(), /does not have this protected store.*Check TAKOFORM_TOKEN/],
    ["a worker", (stack) => new ModuleWorker(stack, "Worker"), /deployed with another token/],
  ])("does not make %s again, while a new token for the same tenant works", async (_, build, message) => {
    const { host, project, proxy } = await scenario({ lanes: [lane] });
    await project.deploy(build);
    const state = project.state();
    twoTenants({ host, proxy });
    proxy.requests.length = 0;

    project.env.TAKOFORM_TOKEN = "tenant-2";
    for (const flags of [[], ["-refresh-only"]]) expect(await failure(project.apply(...flags))).toMatch(message);
    expect([project.state(), proxy.mutations()]).toEqual([state, []]);
    project.env.TAKOFORM_TOKEN = "rotated";
    expect(await project.changes()).toEqual([]);
  });
});

test("a protected store that has vanished stops the plan until the printed command says that it is gone", async () => {
  const { host, project } = await scenario();
  await project.deploy(database());
  await host.remove("SQLiteDatabase");

  const [, command] = /running "terraform (.*?)"/.exec(await failure(project.apply()));
  await succeeds(project.tf(...command.split(" ")));
  await succeeds(project.apply());
  expect(host.contents()).toHaveLength(1);
});

describe("a second Host", () => {
  async function twoHosts() {
    const [first, second] = [await scenario(), await scenario()];
    const synth = (props) =>
      first.project.synth((stack) => {
        const provider = new TakoformProvider(stack, "second", {
          alias: "second",
          endpoint: second.proxy.endpoint,
          ...props,
        });
        new ModuleWorker(stack, "Here");
        new ModuleWorker(stack, "There", { provider });
      });
    const sent = () => [...new Set(second.proxy.requests.map(({ headers }) => headers.authorization))];
    return { project: first.project, newProject: first.newProject, second, synth, sent };
  }

  test("gets no token if its token prop stayed on another machine", async () => {
    const { project, newProject, second, synth, sent } = await twoHosts();
    const home = jest.spyOn(os, "homedir").mockReturnValue(newProject().dir);
    synth({ token: second.host.token });
    home.mockRestore();
    project.env.HOME = newProject().dir;

    expect(await failure(project.apply())).toMatch(/stays on the machine that ran synth.*tokenFromEnv/);
    expect(sent()).toEqual([]);
  });

  test("needs a token of its own, and gets only the one in tokenFromEnv", async () => {
    const { project, second, synth, sent } = await twoHosts();
    expect(() => synth({ token: undefined })).toThrow(/would both send TAKOFORM_TOKEN.*tokenFromEnv/);

    synth({ tokenFromEnv: "SECOND_TOKEN" });
    expect(await failure(project.apply())).toContain("Set SECOND_TOKEN");
    project.env.SECOND_TOKEN = second.host.token;
    await succeeds(project.apply());
    expect(sent()).toEqual([`Bearer ${second.host.token}`]);
  });

  test("is not sent the token of the Host in TAKOFORM_ENDPOINT by a stack's only provider", async () => {
    const { project, second, sent } = await twoHosts();
    project.synth(database(), { provider: { endpoint: second.proxy.endpoint } });

    expect(await failure(project.apply())).toContain("TAKOFORM_TOKEN is only sent to the Host in TAKOFORM_ENDPOINT");
    expect(sent()).toEqual([]);
  });
});
