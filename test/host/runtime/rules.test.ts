import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startRuntime } from "../../../src/host/runtime";
import { startTestHost } from "../../support/host";
import { FormRefWire, message, V2Wire } from "../wire";

const THREE = "export default { fetch() {}, scheduled() {}, queue() {} }";
let host, plan;

beforeAll(async () => {
  const runtime = async (options) => {
    const real = await startRuntime(options);
    return { ...real, apply: (next) => real.apply((plan = next)) };
  };
  host = await startTestHost({ runtime });
});
afterAll(() => host.close());

const wireOf = (lane, space) => new (lane === "v2" ? V2Wire : FormRefWire)(host, lane, space);
const refusal = (answer) => (answer.status >= 300 || answer.body.error ? message(answer) : "accepted");

test.each([
  ["v2", "undeclared", THREE, /exports scheduled, queue, which the version does not declare/],
  ["v1beta1", "undeclared", THREE, /accepted/],
  ["v2", "instance", "export default new (class { fetch = () => {} })()", /plain object/],
  ["v1beta1", "instance", "export default new (class { fetch = () => {} })()", /plain object/],
])("on %s, a version with %s code", async (lane, space, code, expected) => {
  const wire = wireOf(lane, space);
  await wire.make("ModuleWorker", "api");
  await wire.files("WorkerBundle", "api-code", { "index.js": code });
  expect(refusal(await wire.version("api", "v"))).toMatch(expected);
});

test.each([
  ["v2", /Remove this line/],
  ["v1beta1", /accepted/],
])("on %s, a migration with PRAGMA foreign_keys", async (lane, expected) => {
  const wire = wireOf(lane, "sql");
  await wire.make("SQLiteDatabase", "db");
  await wire.files("SQLiteMigrationSet", "set", { "1.sql": "PRAGMA foreign_keys = OFF;" });
  const answer = await wire.create("SQLiteMigrationApplication", "run", { database: "db", migrationSet: "set" });
  expect(refusal(answer)).toMatch(expected);
});

test("the runtime learns each cron's lane, and which versions an earlier release accepted", async () => {
  for (const lane of ["v1", "v2"]) {
    const wire = wireOf(lane, "cron");
    await wire.deployed("api", { handlers: ["fetch", "scheduled", "queue"] }, THREE);
    await wire.make("WorkerCronTrigger", "daily", { worker: "api", cron: `${lane[1]} 0 1-31 * 1` });
  }
  const lenient = () => plan.workers.map(({ versions }) => versions[0].lenient);
  expect(Object.fromEntries(plan.crons.map(({ cron, v2Days }) => [cron[0], v2Days]))).toEqual({ 1: false, 2: true });
  expect(lenient()).toEqual([false, false]);

  const state = join(host.dataDir, "state.jsonl");
  writeFileSync(state, readFileSync(state, "utf8").replaceAll(',"strict":true', ""));
  await host.restart();
  expect(lenient()).toEqual([true, true]);
});
