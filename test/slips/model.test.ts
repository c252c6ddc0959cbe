import fc from "fast-check";
import { succeeds } from "../support/programs";
import { FIRST, REBUILD, releaseOf, Shop, UP_AND_DOWN } from "./shop";

const SEED = Number(process.env.TAKOFORM_TEST_SEED ?? 7);
const RUNS = Number(process.env.TAKOFORM_TEST_RUNS ?? 2);
const STEPS = 10;

const migration = (sql) => (last, n) => ({
  migrations: { ...last.migrations, [`${n}_step.sql`]: sql.replace("#", n) },
});
const app = (last, props) => ({ app: { ...last.app, movedFrom: undefined, ...props } });
const db = (last, props) => ({ db: { ...last.db, movedFrom: undefined, ...props } });

/**
 * What a user may do in one deploy. `edit` gets the last good edition and a number that no step has had, and gives what
 * it changes. A `slip` must leave the Host's resources alone, and what `fails` must leave its traffic alone.
 */
const ACTIONS = {
  "nothing else": {},
  "a var": { edit: (_, n) => ({ mode: `m${n}` }) },
  "new asset names": { edit: (_, n) => ({ script: n }) },
  "a migration": { edit: migration("CREATE TABLE t# (a);") },
  "a failing migration": { edit: migration("CREATE TABEL t# (a);"), fails: true },
  "a secret that is not set": { edit: (last) => app(last, { secrets: [{ name: "KEY" }] }), fails: true },
  "a rebuild that cascades": { edit: migration(REBUILD), slip: true },
  "a down section": { edit: migration(UP_AND_DOWN), slip: true },
  "an edited migration": {
    edit: (last) => ({ migrations: { ...last.migrations, "1_shop.sql": "SELECT 1;" } }),
    slip: true,
  },
  "the app's name": { edit: (last, n) => app(last, { name: `api${n}` }) },
  "the app's id": { edit: (last, n) => app(last, { id: `Api${n}`, movedFrom: last.app.id ?? "Api" }) },
  "the app's id, without movedFrom": { edit: (last, n) => app(last, { id: `Api${n}` }), slip: true },
  "the database's id": { edit: (last, n) => db(last, { id: `Db${n}`, movedFrom: last.db.id ?? "Db" }) },
  "the database's id, without movedFrom": { edit: (last, n) => db(last, { id: `Db${n}` }), slip: true },
  "the database's name": { edit: (last, n) => db(last, { name: `db${n}`, deletionProtection: true }), slip: true },
  protection: { edit: (last) => db(last, { deletionProtection: last.db.deletionProtection === false }) },
  "another space": { settings: () => ({ TAKOFORM_SPACE: "staging" }), slip: true },
  "a destroy in another space": { settings: () => ({ TAKOFORM_SPACE: "staging" }), slip: true, command: "destroy" },
  "another lane": { settings: (lane) => ({ TAKOFORM_HOST_API: lane === "v2" ? "v1beta1" : "v2" }) },
  "another backend": { edit: (_, n) => ({ state: `other${n}` }), slip: true },
};

const FAILING = Object.keys(ACTIONS).filter((name) => ACTIONS[name].fails);

const step = fc.record({
  action: fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...Object.keys(ACTIONS)) }, fc.constantFrom(...FAILING)),
  code: fc.integer({ min: 1, max: 3 }),
  canary: fc.constantFrom(undefined, undefined, undefined, 0, 30, 100),
  /** After a failure, whether the user deploys the last good stack, or goes on editing. */
  goesBack: fc.boolean(),
});

/** The share of traffic that the model expects of each edition. */
function sharesOf({ good, previous }) {
  const { canary = 100 } = good;
  return [
    [previous, 100 - canary],
    [good, canary],
  ].filter(([, share]) => share > 0);
}

async function expectModel(shop, model) {
  const shares = sharesOf(model);
  const releases = [...new Set(shares.map(([edition]) => releaseOf(edition)))].sort();
  expect(await shop.traffic()).toEqual({ releases, orders: [model.orders] });
  // A rollout of what is already live has one version.
  const weights = shop.host
    .contents()
    .find(({ kind }) => kind === "WorkerDeployment")
    .spec.versions.map(({ weight }) => weight / 100);
  if (releases.length > 1 || weights.length > 1)
    expect(weights.sort()).toEqual(shares.map(([, share]) => share).sort());
  const scripts = await Promise.all(
    shares.flatMap(([{ script }]) => Array.from({ length: 8 }, () => shop.get(`app-${script}.js`))),
  );
  expect(scripts.filter(({ status }) => status !== 200)).toEqual([]);
}

describe.each(["v1beta1", "v2"])("on %s", (lane) => {
  const tally = { sequences: 0, accepted: 0, refused: 0, failed: 0, returns: 0 };
  afterAll(() => process.stdout.write(`Edits and slips on ${lane}: ${JSON.stringify(tally)}\n`));

  async function takeStep(shop, model, { action, code, canary, goesBack }, n) {
    const { edit, settings, command = "deploy", slip, fails } = ACTIONS[action];
    const { good, previous } = model;
    const next = { ...good, code, canary, ...edit?.(good, n) };
    const renames = next.app.name !== good.app.name;
    const refused = slip || (canary !== undefined && renames) || (canary === 30 && next.script !== previous.script);
    // At 0% no new version is made, so none needs the secret.
    const fine = !refused && (!fails || (canary === 0 && next.app.secrets));

    const before = shop.host.contents();
    const { code: exit, stderr } = await shop[command](next, settings?.(lane));
    expect({ exit, stderr }).toMatchObject({ exit: fine ? 0 : 1 });
    if (refused) expect(shop.host.contents()).toEqual(before);
    tally[fine ? "accepted" : refused ? "refused" : "failed"]++;
    if (fine) {
      model.good = { ...next, app: { ...next.app, secrets: undefined } };
      if (canary === undefined) model.previous = model.good;
    }
    await expectModel(shop, model);

    if (!fine) await succeeds(goesBack ? shop.deploy(good) : shop.run(good, ["plan"]));
    if (!fine && goesBack) await expectModel(shop, model).then(() => tally.returns++);
    if (model.good.canary === undefined && (fine || goesBack)) expect(shop.extras()).toEqual([]);
    await shop.order();
    model.orders++;
  }

  test(
    "no run of edits and slips loses a row, misroutes traffic or leaves a stack that cannot be deployed",
    async () => {
      const holds = async (steps) => {
        const shop = await Shop.open(lane);
        const model = { good: FIRST, previous: FIRST, orders: 1 };
        try {
          for (const [index, each] of steps.entries()) {
            await takeStep(shop, model, each, index + 2).catch((cause) => {
              throw new Error(`At step ${index + 1}, ${each.action}: ${cause.message}`);
            });
          }
          await succeeds(shop.deploy(model.good));
          await expectModel(shop, model);
          tally.sequences++;
        } finally {
          await shop.close();
        }
      };
      const steps = fc.array(step, { minLength: STEPS, maxLength: STEPS });
      await fc.assert(fc.asyncProperty(steps, holds), {
        seed: SEED + lane.length,
        numRuns: RUNS,
        endOnFailure: true,
        unbiased: true,
      });
    },
    RUNS * 120_000,
  );
});
