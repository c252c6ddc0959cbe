import { rmSync } from "node:fs";
import { App, LocalBackend, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import fc from "fast-check";
import {
  AtLeastOnceQueue,
  Code,
  EdgeKVNamespace,
  ObjectBucket,
  SQLiteDatabase,
  TakoformProvider,
  WorkerApp,
  WorkerCronTrigger,
} from "../../src";
import { literal } from "../../src/constructs/core/text";
import { ENGINES, run, succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const loose = { deletionProtection: false };

function entry(project, source, file = "src/worker.ts") {
  return Code.fromEntry(project.write({ [file]: source }).path(file));
}

test.each(["v1beta1", "v1", "v2"])(
  "any change of code, bindings or handlers applies in one deploy, on %s",
  async (lane) => {
    const { host, project } = await scenario({ lanes: [lane] });
    project.write({ "public/a.txt": "a", "sql/1.sql": "CREATE TABLE t (a);" });
    const fetchOnly = "export default { fetch: () => new Response() };";
    const plain = (stack) => {
      const auth = new WorkerApp(stack, "Auth", { code: entry(project, fetchOnly, "auth.ts") });
      new WorkerApp(stack, "Api", { code: entry(project, fetchOnly), bindings: { AUTH: auth } });
    };
    const full = (name) => (stack) => {
      const queue = new AtLeastOnceQueue(stack, "Jobs", loose);
      const data = {
        KV: new EdgeKVNamespace(stack, "Kv", loose),
        FILES: new ObjectBucket(stack, "Files", loose),
        JOBS: queue,
      };
      const db = new SQLiteDatabase(stack, "Db", { ...loose, migrations: project.path("sql") });
      const auth = new WorkerApp(stack, "Auth", {
        name,
        code: entry(project, workerSource("auth"), "auth.ts"),
        bindings: { DB: db },
        crons: ["0 * * * *"],
        consumers: [{ queue }],
      });
      new WorkerApp(stack, "Api", {
        code: entry(project, workerSource("api")),
        assets: { directory: project.path("public") },
        bindings: { ...data, AUTH: auth },
        crons: ["0 3 * * *", "*/5 * * * *"],
        domains: ["api.example.com"],
      });
    };
    const alone = (stack) =>
      new WorkerApp(stack, "Api", { code: entry(project, "export default { scheduled() {} };"), crons: ["0 3 * * *"] });

    for (const [build, count] of [
      [plain, 10],
      [full(), 22],
      [full("renamed"), 22],
      [plain, 10],
      [full(), 22],
      [alone, 5],
    ]) {
      await project.deploy(build);
      expect(host.contents()).toHaveLength(count);
      expect(await project.changes()).toEqual([]);
    }
  },
  240_000,
);

test.each(ENGINES)(
  "a binding never reaches a namesake of its target in the worker's space, with %s",
  async (engine) => {
    const { project, proxy, newProject } = await scenario({}, engine);
    await newProject().deploy((stack) => new SQLiteDatabase(stack, "Theirs", { name: "orders" }));
    proxy.requests.length = 0;

    project.synth((stack) => {
      const DB = new SQLiteDatabase(stack, "Db", { name: "orders", space: "elsewhere" });
      new WorkerApp(stack, "Api", { code: entry(project, workerSource("")), bindings: { DB } });
    });

    expect(await failure(project.apply())).toMatch(/test\/Db\s+is\s+in\s+another\s+space\s+than\s+test\/Api\/Worker/);
    expect(proxy.mutations()).toEqual([]);
  },
);

test("a stack binds another stack's store, and attaches to its worker", async () => {
  const { host, project } = await scenario();
  const app = new App({ outdir: project.path("cdktf.out") });
  const [shared, own] = ["shared", "test"].map((id) => {
    const stack = new TerraformStack(app, id);
    new LocalBackend(stack, { path: project.path(`${id}.tfstate`) });
    new TakoformProvider(stack, "takoform");
    return stack;
  });
  const code = entry(project, workerSource(""));
  new WorkerApp(own, "Api", { code, bindings: { KV: new EdgeKVNamespace(shared, "Kv") } });
  new WorkerCronTrigger(own, "Nightly", { worker: new WorkerApp(shared, "Jobs", { code }), cron: "0 3 * * *" });
  app.synth();

  const inShared = { cwd: project.path("cdktf.out/stacks/shared"), env: project.env };
  await succeeds(run("terraform", ["init"], inShared));
  await succeeds(run("terraform", ["apply", "-auto-approve"], inShared));
  await succeeds(project.apply());

  expect(host.contents()).toHaveLength(12);
  expect(await project.changes()).toEqual([]);
});

describe("migrations", () => {
  const build = (project, answer) => (stack) => {
    const db = new SQLiteDatabase(stack, "Db", { migrations: project.path("sql") });
    new WorkerApp(stack, "Api", { code: entry(project, workerSource(answer)), bindings: { DB: db } });
  };
  const FILES = {
    "sql/2_b.sql": "CREATE TABLE b (x);\nCREATE TABLE c (x);\n",
    "sql/10_d.sql": "CREATE TABLE d (x);\n",
  };
  const ledger = (host) => [...host.runtime.ledgers.values()][0].map(({ path }) => path);

  test.each(["v1beta1", "v1", "v2"])(
    "run before the code goes live, and a failed one can be corrected, on %s",
    async (lane) => {
      const { host, project } = await scenario({ lanes: [lane] });
      await project.write(FILES).deploy(build(project, "one"));
      const live = () => host.runtime.plan.workers[0].versions[0].uid;
      const first = live();

      host.runtime.refusedSql.add("11_e.sql");
      project.write({ "sql/11_e.sql": "oops" }).synth(build(project, "two"));
      expect(await failure(project.apply())).toContain("11_e.sql");
      expect(live()).toBe(first);

      host.runtime.refusedSql.clear();
      await project.write({ "sql/11_e.sql": "CREATE TABLE e (x);" }).deploy(build(project, "two"));
      expect(ledger(host)).toEqual(["2_b.sql", "10_d.sql", "11_e.sql"]);
      expect(live()).not.toBe(first);
      expect(host.contents()).toHaveLength(8);
    },
  );

  test("applied history cannot be edited, removed or inserted into", async () => {
    const { project, proxy } = await scenario();
    await project.write(FILES).deploy(build(project, "one"));
    proxy.requests.length = 0;
    const refusal = (files) => {
      rmSync(project.path("sql"), { recursive: true });
      project.write(files).synth(build(project, "two"));
      return failure(project.apply());
    };

    expect(await refusal({ ...FILES, "sql/2_b.sql": "CREATE TABLE z (x);" })).toContain(
      'migration "2_b.sql" was edited',
    );
    expect(await refusal({ "sql/2_b.sql": FILES["sql/2_b.sql"] })).toContain('migration "10_d.sql" is gone');
    expect(await refusal({ ...FILES, "sql/3_c.sql": "SELECT 1;" })).toContain(
      '"3_c.sql" sorts before the applied migration "10_d.sql"',
    );
    expect(await refusal({ ...FILES, "sql/2_b.sql": FILES["sql/2_b.sql"].replaceAll("\n", "\r\n") })).toMatch(
      /Only the line endings of the applied migration "2_b.sql" changed. Save it with LF/,
    );
    expect(proxy.mutations()).toEqual([]);
  });
});

test.each(ENGINES)(
  "users' text and keys arrive byte for byte through %s, and tokens in them resolve",
  async (engine) => {
    const { host, project } = await scenario({}, engine);
    const pieces = fc.constantFrom(
      "$",
      "%",
      "{",
      "}",
      "${",
      "%{",
      "$${",
      '"',
      "\\",
      "\n",
      "\r\n",
      "~",
      "a",
      " ",
      "東",
      "😀",
      "\u0000",
    );
    const texts = fc.sample(
      fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join("")),
      { seed: 7, numRuns: 60 },
    );
    const tricky = 'q"\\ ${x}';
    const vars = (token, number, list) => ({
      plain: texts,
      mixed: texts.map((text, index) => text + token + texts.at(-index)),
      decomposed: `e\u0301${token}`,
      "camelCase.And-more_": { constructor: null, toString: [number, list, token] },
    });

    await project.deploy((stack) => {
      const variable = (id, value) => new TerraformVariable(stack, id, { default: value });
      const token = variable("text", tricky).stringValue;
      new WorkerApp(stack, "Api", {
        code: entry(project, workerSource("")),
        vars: vars(token, variable("number", 1.5).numberValue, variable("list", ["x"]).listValue),
      });
      new TerraformOutput(stack, "texts", {
        value: texts.flatMap((text) => [literal(text), literal(text + token + text)]),
      });
    });

    expect(host.contents().find(({ kind }) => kind === "WorkerVersion").spec.vars).toEqual(vars(tricky, 1.5, ["x"]));
    expect(project.output("texts")).toEqual(texts.flatMap((text) => [text, text + tricky + text]));
    expect(await project.changes()).toEqual([]);
  },
);
