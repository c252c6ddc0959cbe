import { LIKE_TAKOSERVER } from "../../src/host";
import { startTestHost } from "../support/host";
import { until } from "../support/until";
import { only, outcome, wireOf } from "./wire";

const CONFLICT = [409, "dependency_conflict"];

let host, wire;
beforeEach(async () => {
  host = await startTestHost({ ...LIKE_TAKOSERVER, operationDelayMs: 0 });
  wire = wireOf(host, "v2");
  await wire.deployed("api", { handlers: ["fetch", "queue"] }, "export default { fetch() {}, queue() {} }");
});
afterEach(() => host.close());

const poll = async ({ body }) => (await wire.send("GET", `/operations/${body.id}`)).body;
const read = async (name) => (await wire.read(undefined, name)).body;
const remove = (name) => wire.delete(undefined, name);

describe("a replaced version", () => {
  const promote = (version) => wire.update("WorkerDeployment", "api-live", only("api", version));
  beforeEach(async () => {
    await wire.files("WorkerBundle", "new-code", { "index.js": "export default { fetch() {} }" });
    await wire.version("api", "api-v2", { bundle: "new-code" });
    await promote("api-v2");
  });

  test("has a delete that waits for the drain, and holds its bundle meanwhile", async () => {
    const deleting = await remove("api-v1");
    expect(deleting.status).toBe(202);
    await host.restart();
    expect(await poll(deleting)).toMatchObject({
      status: "reconciling",
      effect: "unknown",
      error: { code: "outcome_unconfirmed" },
    });
    expect(outcome(await remove("api-v1"))).toEqual([409, "resource_busy"]);
    expect(outcome(await remove("api-code"))).toEqual(CONFLICT);
    expect(outcome(await promote("api-v1"))).toEqual(CONFLICT);

    await host.endDrains();
    const done = await poll(deleting);
    expect([done.status, done.effect, done.error]).toEqual(["succeeded", "complete", undefined]);
    expect((await remove("api-code")).body.status).toBe("succeeded");
  });

  test("can have its delete refused instead, and drains again after a rollback", async () => {
    await host.configure({ drainAnswer: "conflict" });
    expect(outcome(await remove("api-v1"))).toEqual(CONFLICT);
    await host.endDrains();
    await promote("api-v1");
    await promote("api-v2");
    expect(outcome(await remove("api-v1"))).toEqual(CONFLICT);
    await host.endDrains();
    expect((await remove("api-v1")).body.status).toBe("succeeded");
  });

  test("stops draining when its deployment is deleted", async () => {
    const deleting = await remove("api-v1");
    await remove("api-live");
    expect((await remove("api-v2")).body.status).toBe("succeeded");
    await until(async () => (await poll(deleting)).status === "succeeded", "the delete");
  });
});

test("observed changes only when the resource's own Operation ends", async () => {
  await host.restart();
  expect((await read("api")).observed).toEqual({ ready: false, activeDeploymentUid: null });
  await wire.update("ModuleWorker", "api");
  await remove("api-live");
  expect((await read("api")).observed).toEqual({ ready: true, activeDeploymentUid: wire.uids.get("api-live") });
  await host.configure({ staleObserved: false });
  expect((await read("api")).observed.ready).toBe(false);
});

test("a consumer is refused while its worker's endpoint has a pending Operation", async () => {
  await wire.make("AtLeastOnceQueue", "q", { messageRetentionSeconds: 60 });
  const limits = { maxBatchSize: 1, maxBatchTimeoutSeconds: 0, maxConcurrency: 1, maxRetries: 0, retryDelaySeconds: 0 };
  const consume = () => wire.create("QueueConsumer", "c", { queue: "q", worker: "api", ...limits });
  const release = host.reconcileNextOperation("WorkerEndpoint");
  await wire.create("WorkerEndpoint", "url", { worker: "api" });
  expect(outcome(await consume())).toEqual(CONFLICT);
  await release();
  expect((await consume()).body.status).toBe("succeeded");
});

test("an Operation stays reconciling, with its error, until it is released", async () => {
  const error = { code: "worker_handler_mismatch", message: "The handlers differ." };
  const release = host.reconcileNextOperation("EdgeKVNamespace", error);
  const creating = await wire.create("EdgeKVNamespace", "kv");
  await host.restart();
  await host.configure({});
  expect(await poll(creating)).toMatchObject({ status: "reconciling", error });
  expect((await read("kv")).phase).toBe("pending");
  await release();
  expect((await poll(creating)).status).toBe("succeeded");
});
