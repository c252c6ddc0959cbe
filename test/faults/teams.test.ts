import { PgBackend } from "cdktf";
import { succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { coreForms, failure, scenarios } from "../support/scenario";
import { unique } from "../support/target";
import { startPostgres } from "../support/postgres";
import { until } from "../support/until";

const scenario = scenarios();
let postgres;
beforeAll(async () => (postgres = await startPostgres()));
afterAll(() => postgres.close());

/** Two checkouts of one stack, in different folders, with their state in PostgreSQL. */
async function team() {
  const { host, proxy, project: first, newProject } = await scenario();
  const second = newProject();
  const schemaName = unique();
  const synth = (project) =>
    project.synth((stack) => coreForms(stack, project), {
      backend: (stack) => new PgBackend(stack, { connStr: postgres.url, schemaName }),
    });
  for (const project of [first, second]) {
    synth(project);
    await succeeds(project.tf("validate"));
  }
  return { host, proxy, first, second, synth };
}

test("a second checkout plans empty, and each follows the other's deploys", async () => {
  const { host, first, second, synth } = await team();
  await succeeds(first.apply());
  expect(await second.changes()).toEqual([]);

  for (const project of [first, second]) synth(project.write({ "dist/index.js": workerSource("two") }));
  await succeeds(second.apply());
  const { text } = await succeeds(first.apply());
  expect(text).toContain("No changes.");
  expect(text).not.toContain("Warning");
  expect(host.contents()).toHaveLength(5);

  await succeeds(first.destroy());
  expect(host.contents()).toEqual([]);
});

test("the lock serialises concurrent deploys", async () => {
  const { host, proxy, first, second } = await team();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  proxy.intercept = (exchange) => (exchange.method === "PUT" ? held.then(exchange.forward) : exchange.forward());
  const leading = first.apply();
  await until(() => proxy.mutations().length > 0, "the first deploy to reach the Host");

  expect(await failure(second.apply())).toContain("Error acquiring the state lock");
  const waiting = second.startEngine("apply", "-auto-approve", "-lock-timeout=90s");
  await until(() => waiting.seen.stdout.includes("Acquiring state lock"), "the second deploy to wait");
  release();

  expect((await succeeds(leading)).text).toContain("5 added");
  expect((await succeeds(waiting.done)).text).toContain("No changes.");
  expect(proxy.mutations()).toHaveLength(5);
  expect(host.contents()).toHaveLength(5);
});
