import fc from "fast-check";
import { PASSING, SINGLE } from "./support/faults";
import { checkDataKept, checkPromise, recover } from "./support/promise";
import { World } from "./support/world";

const SEED = Number(process.env.TAKOFORM_TEST_SEED ?? 7);
const RUNS = Number(process.env.TAKOFORM_TEST_RUNS ?? 10);

const FAULTS = [
  ...Object.keys(PASSING),
  "a Host restart",
  "Ctrl-C",
  "kill -9",
  "kill -9 before the request arrives",
  "kill -9 with no state saved",
  "another writer deletes it",
];

/** An edit of the stack, and a deploy in which a fault strikes one of the requests that change something. */
const step = fc.record({
  code: fc.integer({ min: 1, max: 3 }),
  cron: fc.integer({ min: 0, max: 2 }),
  addsMigration: fc.boolean(),
  fault: fc.oneof(fc.constantFrom(...FAULTS), fc.constantFrom(...FAULTS.slice(-5))),
  at: fc.integer({ min: 0, max: 11 }),
});

describe.each([
  { lane: "v1beta1", operations: false },
  { lane: "v1beta1", operations: true },
  { lane: "v2", operations: false },
  { lane: "v2", operations: true },
  { lane: "v2", operations: true, likeTakoserver: true },
])("on $lane, with Operations: $operations, like takoserver: $likeTakoserver", (setting) => {
  let world;
  beforeAll(async () => (world = await World.start(setting)));
  afterAll(() => world.close());

  function deployWithFault(edition, { fault, at }) {
    const { strike, timing } = SINGLE[fault];
    let seen = 0;
    const intercept = (exchange, { changes, repeated, subject }) =>
      changes && !repeated && seen++ === at
        ? strike(exchange, world, { model: { name: subject }, missed() {} })
        : exchange.forward();
    return world.deploy(edition, { intercept, timing });
  }

  test("after any run of edits and faults, one deploy reaches the last edition", async () => {
    const converges = async (steps) => {
      // The model: the Host ends as if only the last edition had been deployed, and no data is erased on the way.
      let migrations = 1;
      const editions = steps.map(({ code, cron, addsMigration }) => ({
        code,
        migrations: (migrations += Number(addsMigration)),
        cron,
      }));
      const last = editions.at(-1);
      const expected = await world.expected(last);
      await world.reset();
      for (const [index, edition] of editions.entries()) {
        await deployWithFault(edition, steps[index]);
        await world.finishOperations();
      }
      await recover(world, last);
      await checkPromise(world, last, expected, { strays: true });
      checkDataKept(world);
    };
    const steps = fc.array(step, { minLength: 2, maxLength: 5 });
    await fc.assert(fc.asyncProperty(steps, converges), { seed: SEED, numRuns: RUNS, endOnFailure: true });
  });
});
