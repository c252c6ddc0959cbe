import { ENGINES, succeeds } from "../support/programs";
import { expectRefusal, FIRST, serving, shops } from "./shop";

const open = shops();
const PROTECTED = /Deletion protection is on/;

test("protection that an edit turns on holds against a replacement in the same edit", async () => {
  const shop = await open("v1beta1", { edition: { ...FIRST, db: { deletionProtection: false } } });
  await expectRefusal(shop, () => shop.deploy({ ...FIRST, db: { name: "other" } }), PROTECTED);
  await expectRefusal(
    shop,
    () => shop.run(FIRST, ["apply", "-auto-approve", "-replace=takoform_sqlite_database.Db"]),
    PROTECTED,
  );
});

test.each(ENGINES)("%s does not put a Worker on a new database in place of a tainted one", async (engine) => {
  const shop = await open("v1beta1", { engine });
  await succeeds(shop.project.tf("taint", "takoform_sqlite_database.Db"));
  for (const db of [
    {},
    { name: "other" },
    { name: "other", deletionProtection: false },
    { name: "other", id: "Orders", movedFrom: "Db" },
  ])
    await expectRefusal(shop, () => shop.deploy({ ...FIRST, db }), PROTECTED);

  await succeeds(shop.run(FIRST, ["untaint", "takoform_sqlite_database.Db"]));
  await succeeds(shop.deploy(FIRST));
  expect(await shop.traffic()).toEqual(serving("1a"));
});

test.each(ENGINES)(
  "%s refuses a WorkerApp's new construct id without movedFrom, and names the repair",
  async (engine) => {
    const shop = await open("v2", { engine });
    const { text } = await expectRefusal(
      shop,
      () => shop.deploy({ ...FIRST, app: { id: "Web" } }),
      /add movedFrom\("Api"\) on Web/,
    );
    expect(text.match(/Error: /g)).toHaveLength(1);

    await succeeds(shop.deploy({ ...FIRST, code: 2, app: { id: "Web", movedFrom: "Api" } }));
    expect([await shop.traffic(), shop.extras()]).toEqual([serving("2a"), []]);
  },
);

test("a domain is not taken from one app and given to another in one deploy", async () => {
  const domains = ["shop.example.com"];
  const shop = await open("v1beta1", { edition: { ...FIRST, app: { domains } } });
  await expectRefusal(
    shop,
    () => shop.deploy({ ...FIRST, app: { id: "Web", name: "web", domains } }),
    /movedFrom\("Api"\)/,
  );
});

test("a revision is not replaced by one with the same content", async () => {
  const shop = await open();
  const { name } = shop.project.readState().resources.find(({ type }) => type === "takoform_worker_version");
  const args = ["apply", "-auto-approve", `-replace=takoform_worker_version.${name}`];
  await expectRefusal(shop, () => shop.run(FIRST, args), /named after its content/);
});
