import { throttled } from "./support/faults";
import { FIRST } from "./support/stack";
import { World } from "./support/world";

const BARE = { ...FIRST, bare: true };

let world;
beforeAll(async () => (world = await World.start({ lane: "v1beta1" })));
afterAll(() => world.close());

/** Deploys while `answer` takes the place of the Host for the create, and gives the time of each attempt. */
async function attemptsAtCreate(answer, timing) {
  const times = [];
  await world.reset();
  const intercept = (exchange, { changes }) =>
    changes ? answer(exchange, times.push(Date.now())) : exchange.forward();
  await world.deploy(BARE, { intercept, timing });
  return times;
}

test("a retry waits for as long as Retry-After asks", async () => {
  const [first, second] = await attemptsAtCreate((exchange, count) =>
    count === 1 ? throttled(exchange, 1) : exchange.forward(),
  );
  expect(second - first).toBeGreaterThanOrEqual(990);
  expect(world.terraform.errors).toEqual([]);
});

test("retries back off, and end with the Host's own words when patience does", async () => {
  const times = await attemptsAtCreate((exchange) => throttled(exchange), { longestPause: 100, patience: 500 });
  expect(times.length).toBeGreaterThan(2);
  expect(times.length).toBeLessThan(50);
  expect(world.terraform.errors).toMatchObject([{ detail: expect.stringContaining("rate_limited") }]);
});

test("a Retry-After beyond our patience fails at once", async () => {
  expect(await attemptsAtCreate((exchange) => throttled(exchange, 3600))).toHaveLength(1);
  expect(world.terraform.errors).toMatchObject([{ detail: expect.stringContaining("Deploy again later") }]);
});

describe("a twin that appears between our last read and the DELETE", () => {
  /** Destroys, and gives whether the twin is still there. */
  async function twinSurvives(on) {
    await on.reset(BARE);
    const intercept = async (exchange) => {
      if (exchange.method === "DELETE") expect(await on.other.recreate(on.other.find("other"))).toBe(true);
      return exchange.forward();
    };
    await on.deploy({ ...BARE, destroy: true }, { intercept });
    return on.other.find("other") !== undefined;
  }

  test("is safe on v2", async () => {
    const v2 = await World.start({ lane: "v2" });
    expect(await twinSurvives(v2).finally(() => v2.close())).toBe(true);
  });

  // Here the promise is broken, as docs/reliability.md says. It is no case of the matrix.
  test("is deleted on the earlier lanes, whose DELETE names no uid", async () => {
    expect(await twinSurvives(world)).toBe(false);
  });
});

test("a database re-created after the plan does not get that plan's migrations", async () => {
  const next = { ...FIRST, migrations: 2 };
  await world.reset(FIRST);
  expect(await world.deploy(next, { between: () => world.other.recreate(world.other.find("db")) })).toBe(false);

  expect(world.other.wasMigrated).toBe(false);
  expect(world.terraform.errors).toContainEqual(
    expect.objectContaining({ detail: expect.stringContaining("now belongs to") }),
  );
});

test("a migration whose request never arrived is not sent once its file has been taken back", async () => {
  await world.reset(FIRST);
  const intercept = (exchange, { method, request }) => {
    if (method !== "PUT" || !request.includes("/SQLiteMigrationApplication/")) return exchange.forward();
    world.terraform.kill();
    exchange.response.destroy();
  };
  await world.deploy({ ...FIRST, migrations: 2 }, { intercept });

  expect(await world.deploy(FIRST)).toBe(true);
  expect([...world.host.runtime.ledgers.values()].flat().map(({ path }) => path)).toEqual(["1.sql"]);
});
