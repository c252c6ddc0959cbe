import { Construct } from "constructs";
import * as takoform from "../../src";
import { succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { failure, scenarios } from "../support/scenario";
import { expectRefusal, FIRST, SCHEMA, serving, shops } from "./shop";

const open = shops();
const scenario = scenarios();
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
  "a promotion from %d percent needs no secret, and one with an edit that fails for want of it can be rolled back",
  async (canary) => {
    const shop = await open("v2");
    const next = { ...SECOND, app: { secrets: [{ name: "KEY" }] } };
    await succeeds(shop.deploy({ ...next, canary }, { KEY: "value" }));
    expect(await failure(shop.deploy({ ...next, code: 3 }))).toContain("The secret KEY has no value");

    await succeeds(shop.deploy({ ...next, code: 3, canary: 0 }));
    expect(await shop.traffic()).toEqual(serving("1a"));
    await succeeds(shop.deploy({ ...next, canary }, { KEY: "value" }));
    await succeeds(shop.deploy(next));
    expect([await shop.traffic(), shop.extras()]).toEqual([serving("2b"), []]);
  },
);

test("after a promotion that was killed once it had moved the traffic, the previous version is the promoted one", async () => {
  const shop = await open();
  await succeeds(shop.deploy({ ...SECOND, canary: 50 }));
  const unsaved = shop.project.read("test.tfstate");
  await succeeds(shop.deploy(SECOND));
  shop.project.write({ "test.tfstate": unsaved });

  await succeeds(shop.deploy({ ...SECOND, code: 3, canary: 50 }));
  expect(await shop.traffic()).toEqual(serving("2b", "3b"));
});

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

describe.each([50, 100])("state that has its canary as constructs of their own, at %d percent", (share) => {
  test.each([
    [0, ["previous"]],
    [30, ["previous", "new"]],
    [undefined, ["new"]],
  ])("goes on to %s", async (canaryPercent, expected) => {
    const { host, project } = await scenario();
    project.write({ "new/index.js": workerSource("new") });
    const code = (folder) => takoform.Code.fromDirectory(project.path(folder));
    await project.deploy((stack) => {
      const app = new Construct(stack, "Api");
      const worker = new takoform.ModuleWorker(app, "Worker", { name: "api" });
      const versionIn = (scope, revisionOwner, folder, IS) => {
        const bundle = new takoform.WorkerBundle(scope, "Bundle", { revisionOwner, code: code(folder) });
        return new takoform.WorkerVersion(scope, "Version", {
          revisionOwner,
          worker,
          bundle,
          handlers: ["fetch"],
          vars: { IS },
        });
      };
      const versions = [
        { workerVersion: versionIn(app, "api", "dist", "previous"), weight: 10000 - share * 100 },
        { workerVersion: versionIn(new Construct(app, "Canary"), "api/canary", "new", "new"), weight: share * 100 },
      ];
      new takoform.WorkerDeployment(app, "Deployment", { worker, versions: versions.filter(({ weight }) => weight) });
    });

    await project.deploy(
      (stack) =>
        new takoform.WorkerApp(stack, "Api", { name: "api", code: code("new"), vars: { IS: "new" }, canaryPercent }),
    );
    const versions = host.contents().filter(({ kind }) => kind === "WorkerVersion");
    expect(host.runtime.plan.workers[0].versions.map(({ vars }) => vars.IS)).toEqual(expected);
    expect([versions.length, await project.changes()]).toEqual([expected.length, []]);
  });
});

test("a new name after a rollback leaves nothing of either version behind", async () => {
  const shop = await open("v2");
  for (const canary of [30, 0]) await succeeds(shop.deploy({ ...SECOND, canary }));

  await succeeds(shop.deploy({ ...FIRST, code: 3, app: { name: "other" } }));
  expect([await shop.traffic(), shop.extras()]).toEqual([serving("3a"), []]);
});
