import { writeFileSync } from "node:fs";
import { succeeds } from "../support/programs";
import { failure } from "../support/scenario";
import { expectRefusal, FIRST, SCHEMA, serving, shops } from "./shop";

const open = shops();
const SECOND = { ...FIRST, code: 2, mode: "b" };

describe.each(["v1beta1", "v2"])("on %s", (lane) => {
  test("after a deploy has failed on a migration, the previous version is still the one that is live", async () => {
    const shop = await open(lane);
    const migrating = (sql) => ({ ...SECOND, migrations: { ...SCHEMA, "2_more.sql": sql } });
    await failure(shop.deploy(migrating("CREATE TABEL more (a);")));

    const fixed = migrating("CREATE TABLE more (a);");
    for (const [canary, ...releases] of [
      [0, "1a"],
      [50, "1a", "2b"],
      [100, "2b"],
      [0, "1a"],
      [undefined, "2b"],
    ]) {
      await succeeds(shop.deploy({ ...fixed, canary }));
      expect(await shop.traffic()).toEqual(serving(...releases));
      expect(await shop.project.changes()).toEqual([]);
    }
    expect(shop.extras()).toEqual([]);
  });

  test.each([0, 50, 100])("a new name is refused at %d percent", async (canary) => {
    const shop = await open(lane);
    const renamed = { ...SECOND, canary, app: { name: "other" } };
    await expectRefusal(shop, () => shop.deploy(renamed), /changed the app's name or space, undo that/);

    await succeeds(shop.deploy({ ...SECOND, canary }));
    await expectRefusal(shop, () => shop.deploy(renamed), /changed the app's name or space, undo that/);
  });
});

test.each([50, 100])(
  "a promotion from %d percent that fails for want of a secret can be rolled back",
  async (canary) => {
    const shop = await open("v2");
    const next = { ...SECOND, app: { secrets: [{ name: "KEY" }] } };
    await succeeds(shop.deploy({ ...next, canary }, { KEY: "value" }));
    expect(await failure(shop.deploy(next))).toContain("The secret KEY has no value");

    await succeeds(shop.deploy({ ...next, canary: 0 }));
    expect(await shop.traffic()).toEqual(serving("1a"));
    await succeeds(shop.deploy(FIRST));
    expect([await shop.traffic(), shop.extras()]).toEqual([serving("1a"), []]);
  },
);

test("traffic is not split between versions whose assets have different paths, unless that is allowed", async () => {
  const shop = await open();
  const next = { ...SECOND, script: 2 };
  await expectRefusal(shop, () => shop.deploy({ ...next, canary: 50 }), /different paths.*canaryPercent: 100/);

  await succeeds(shop.deploy({ ...next, canary: 100 }));
  expect((await shop.get("app-2.js")).status).toBe(200);
  await expectRefusal(shop, () => shop.deploy({ ...next, canary: 50 }), /different paths/);

  await succeeds(shop.deploy({ ...next, canary: 50, app: { allowDifferentAssets: true } }));
  expect(await shop.traffic()).toEqual(serving("1a", "2b"));
});

test.each([50, 100])("a rollout at %d percent in state that has no previous_version rolls back", async (canary) => {
  const shop = await open();
  await succeeds(shop.deploy({ ...SECOND, canary }));
  const state = shop.project.readState();
  const { attributes } = state.resources.find(({ type }) => type.endsWith("_deployment")).instances[0];
  for (const name of ["rollout", "previous_version", "asset_paths"]) delete attributes[name];
  writeFileSync(shop.project.path("test.tfstate"), JSON.stringify(state));

  await succeeds(shop.deploy({ ...SECOND, canary: 0 }));
  expect([await shop.traffic(), shop.extras()]).toEqual([serving("1a"), []]);
});
