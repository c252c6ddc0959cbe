import { EarlyReads } from "../../src/client/formref/early-reads";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { Lineup, releaseOf } from "../../src/lifecycle/lineup";
import { pendingState } from "../../src/lifecycle/state";
import { IDENTITY_ATTRIBUTES } from "../../src/lifecycle/schema";
import { fill, UNKNOWN } from "../../src/lifecycle/values";

describe("an early read, on a clock that the test moves", () => {
  const ROUND_TRIP = 50;
  const { signal } = new AbortController();
  let reads, count, failing;

  beforeEach(() => {
    jest.useFakeTimers();
    [count, failing] = [0, 0];
    reads = new EarlyReads(async () => {
      const number = ++count;
      await new Promise((resolve) => setTimeout(resolve, ROUND_TRIP));
      if (number === failing) throw new Error("lost");
      return number;
    });
  });
  afterEach(() => jest.useRealTimers());

  /** Gives which read answered, and how long the taker waited for it. */
  async function takeAfter(notice) {
    if (notice !== undefined) reads.expect("path", signal);
    await jest.advanceTimersByTimeAsync(notice ?? 0);
    const began = performance.now();
    const taken = reads.take("path", signal).then((read) => ({ read, waited: performance.now() - began }));
    await jest.runAllTimersAsync();
    return taken;
  }

  test.each([
    ["is waited for while it is under way", 20, { read: 1, waited: 30 }],
    ["serves 24 ms after its answer", 74, { read: 1, waited: 0 }],
    ["does not serve 26 ms after its answer", 76, { read: 2, waited: 50 }],
  ])("%s", async (_, notice, expected) => {
    expect(await takeAfter(notice)).toEqual(expected);
  });

  test("serves once, so a retry looks again", async () => {
    await takeAfter(ROUND_TRIP);
    expect(await takeAfter()).toEqual({ read: 2, waited: 50 });
  });

  test("is made again if it failed", async () => {
    failing = 1;
    expect(await takeAfter(ROUND_TRIP)).toEqual({ read: 2, waited: 50 });
  });

  test("is put off once Terraform has shown itself to be slow", async () => {
    for (let step = 0; step < 6; step++) await takeAfter(200);
    const before = count;
    expect(await takeAfter(200)).toEqual({ read: before + 1, waited: 0 });
  });

  test("is left out once Terraform is far slower than the Host", async () => {
    await takeAfter(3000);
    const before = count;
    expect(await takeAfter(3000)).toEqual({ read: before + 1, waited: 50 });
  });
});

describe("the next delete", () => {
  function release(kind, name, attributes, deleted = true) {
    const address = { identity: defaultIdentity(formOf(kind), laneOf("v1beta1")), space: "s", name };
    const state = pendingState(fill(["space", "name", ...IDENTITY_ATTRIBUTES], UNKNOWN), address, "");
    return releaseOf(formOf(kind), { ...state, ...attributes }, deleted);
  }
  const deployment = (worker, deleted) =>
    release("WorkerDeployment", `${worker}-live`, { worker, versions: [{ worker_version: `${worker}-v` }] }, deleted);
  const version = (worker) => release("WorkerVersion", `${worker}-v`, { worker, bundle: `${worker}-code` });
  const endpoint = (worker) => release("WorkerEndpoint", `${worker}-url`, { worker });

  /** Begins a step and sends its mutation. */
  function step(lineup, { key, deletes }) {
    lineup.begin(deletes && key);
    return lineup.advance(key).map(({ name }) => name);
  }

  test("is what a step was the last to hold", () => {
    const steps = [endpoint("a"), deployment("a"), version("a")];
    const lineup = new Lineup([...steps, release("ModuleWorker", "a"), release("WorkerBundle", "a-code")], 0);
    expect(steps.map((each) => step(lineup, each))).toEqual([["a-live"], ["a-v"], ["a", "a-code"]]);
  });

  test("is never something that the plan keeps", () => {
    const lineup = new Lineup([deployment("a", false), version("a")], 1);
    expect([step(lineup, deployment("a", false)), step(lineup, version("a"))]).toEqual([["a-v"], []]);
  });

  test("is not guessed while many steps come first, and then goes by who has waited longest", () => {
    const workers = [..."abcdefg"];
    const lineup = new Lineup([...workers.map(endpoint), ...workers.map((each) => deployment(each))], 0);
    const guesses = workers.map((worker) => step(lineup, endpoint(worker)));
    expect(guesses).toEqual([[], [], ["a-live"], ["b-live"], ["c-live"], ["d-live"], ["e-live"]]);
  });
});
