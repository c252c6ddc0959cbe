import { LOST, ok } from "./script";
import { accepted, addressOf, BASE, operation, page, problem, resource, startV2 } from "./v2";

// The exchanges of Host API v2's examples, with published Forms in place of the made-up ones that they use.

const FORMS = "https://edge.forms.takoform.com/forms";
const QUEUE_FORM = `${FORMS}/AtLeastOnceQueue/0.2.0/`;
const SPEC = { messageRetentionSeconds: 86400, deliveryDelaySeconds: 0 };
const KEY = expect.stringMatching(/^[A-Za-z0-9][\w.:-]{15,127}$/);
const queue = addressOf("AtLeastOnceQueue", "jobs");
const fence = { ...queue, uid: "r_1", generation: "1" };
const stored = (rest) => resource(queue, { spec: SPEC, observed: { queueExists: true }, ...rest });

let host;

afterEach(async () => {
  await host.close();
  expect(host.unscripted).toEqual([]);
});

async function create(desired = { ...queue, spec: SPEC }, call = host.call) {
  const request = await host.wire.prepareCreate(desired, call);
  return host.client.wait(desired, await host.wire.create(desired, request, call), call);
}

/** Scripts the end of a mutation that succeeds, and the read that follows. */
function succeeds(action, document) {
  host.on("GET", `${BASE}/operations/op_${action}`, ok(operation(action, "succeeded")));
  if (document) host.on("GET", `${BASE}/resources/r_1`, ok(document));
}

/** Scripts the look-ups of what a spec refers to. Each uid is the name and "-uid". */
function holds(kindsByName) {
  for (const [name, kind] of Object.entries(kindsByName)) {
    const found = resource(addressOf(kind, name), { uid: `${name}-uid` });
    host.on("GET", `${BASE}/resources?space=default&name=${name}`, page([found]));
  }
}

describe("a Host with no optional capability", () => {
  beforeEach(async () => (host = await startV2()));

  test("is asked about the exact Form URL", async () => {
    const operations = ["create", "read", "update", "delete"];
    const support = { form: QUEUE_FORM, supported: true, operations, privateInputs: false };
    host.on("GET", `${BASE}/support?form=${QUEUE_FORM}`, ok(support));
    const form = `${FORMS}/WorkerCustomDomain/0.3.0/`;
    host.on("GET", `${BASE}/support?form=${form}`, ok({ ...support, form, supported: false, operations: [] }));

    expect(await host.wire.lacks(queue.identity, SPEC)).toEqual([]);
    expect(await host.wire.lacks(addressOf("WorkerCustomDomain").identity, {})).toEqual([
      expect.stringContaining(form),
    ]);
  });

  test("creates, follows the Operation after Retry-After, and reads by uid", async () => {
    const posts = host.on("POST", `${BASE}/resources`, { ...accepted("create"), headers: { "retry-after": "1" } });
    succeeds("create", stored());
    const started = Date.now();

    const end = await create(undefined, { ...host.call, secrets: () => ({}) });

    expect(Date.now() - started).toBeGreaterThanOrEqual(990);
    expect(end.resource).toMatchObject({ uid: "r_1", generation: "1", ready: true, spec: SPEC });
    const [{ headers, body }] = posts();
    expect(body).toEqual({ form: QUEUE_FORM, space: "default", name: "jobs", spec: SPEC });
    expect(headers).toMatchObject({
      authorization: "Bearer credential",
      "content-type": "application/json",
      "idempotency-key": KEY,
    });
  });

  test("replaces the whole spec, under a new key each time, and stops at a stale generation", async () => {
    const spec = { ...SPEC, deliveryDelaySeconds: 5 };
    const puts = host.on("PUT", `${BASE}/resources/r_1`, accepted("update"), problem(409, "generation_conflict"));
    succeeds("update", stored({ spec, generation: 2, observedGeneration: 2 }));

    const end = await host.client.wait(fence, await host.wire.update(fence, spec, host.call), host.call);
    await expect(host.wire.update(fence, spec, host.call)).rejects.toMatchObject({ refusal: "stale" });

    expect(end.resource).toMatchObject({ generation: "2", ready: true });
    const [first, second] = puts();
    expect(first.body).toEqual({ spec });
    expect(first.headers).toMatchObject({ "takoform-expected-generation": "1", "idempotency-key": KEY });
    expect(second.headers["idempotency-key"]).not.toBe(first.headers["idempotency-key"]);
  });

  test("deletes with no body, and then takes 410 for absence", async () => {
    const deletes = host.on("DELETE", `${BASE}/resources/r_1`, accepted("delete"));
    succeeds("delete");
    host.on("GET", `${BASE}/resources/r_1`, problem(410, "gone"));
    host.on("GET", `${BASE}/resources?space=default&name=jobs`, page([]));

    const end = await host.client.wait(fence, await host.wire.delete(fence, host.call), host.call);

    expect(end).toEqual({ state: "done" });
    expect(await host.wire.read(fence, host.call)).toBeUndefined();
    const [{ raw, headers }] = deletes();
    expect([raw, headers["content-type"], headers["if-match"]]).toEqual(["", undefined, undefined]);
    expect(headers).toMatchObject({ "takoform-expected-generation": "1", "idempotency-key": KEY });
  });

  test.each([
    ["a lost answer", LOST],
    ["429", problem(429, "rate_limited")],
    ["500", problem(500, "internal_error")],
    ["503", problem(503, "temporarily_unavailable")],
    ["a gateway's 502", { status: 502 }],
  ])("sends the identical create after %s", async (_, fault) => {
    const posts = host.on("POST", `${BASE}/resources`, fault, ok(operation("create", "succeeded")));
    host.on("GET", `${BASE}/resources/r_1`, ok(stored()));

    expect(await create()).toMatchObject({ state: "done", resource: { uid: "r_1" } });
    expect(posts()).toEqual([posts()[0], posts()[0]]);
  });

  test.each([
    [403, "forbidden"],
    [409, "name_conflict"],
    [409, "idempotency_conflict"],
    [409, "offering_changed"],
    [422, "invalid_spec"],
    [422, "unsupported_form"],
  ])("does not send it again after %i %s", async (status, code) => {
    host.on("POST", `${BASE}/resources`, problem(status, code));

    await expect(create()).rejects.toMatchObject({ facts: { status, code } });
  });

  test("waits while a result is unknown, and trusts no old observation after a partial failure", async () => {
    const error = { code: "incomplete", message: "Half of it is there." };
    const polls = [operation("update", "reconciling"), operation("update", "failed", { error })];
    host.on("PUT", `${BASE}/resources/r_1`, accepted("update"));
    host.on("GET", `${BASE}/operations/op_update`, ...polls.map(ok));
    host.on("GET", `${BASE}/resources/r_1`, ok(stored({ generation: 2, phase: "error", lastOperation: "op_update" })));

    const end = await host.client.wait(fence, await host.wire.update(fence, SPEC, host.call), host.call);

    expect(end).toMatchObject({ state: "failed", uid: "r_1", error: { message: expect.stringContaining("partial") } });
    expect(await host.wire.read(fence, host.call)).toMatchObject({ ready: false, failure: expect.any(String) });
  });

  test("takes no unknown status for success, and skips unknown members", async () => {
    const answers = [operation("create", "done"), operation("create", "running", { progress: 50 })];
    host.on("GET", `${BASE}/operations/op_create`, ...answers.map(ok));

    await expect(host.wire.poll(queue, "op_create", host.call)).rejects.toThrow("breaks the protocol");
    expect(await host.wire.poll(queue, "op_create", host.call)).toMatchObject({ state: "pending" });
  });

  test("keeps the filters on the next page of a list", async () => {
    const list = `${BASE}/resources?space=default&name=jobs`;
    const pending = stored({ observedGeneration: 0, observedAt: null, phase: "pending", observed: {} });
    host.on("GET", list, page([], "after+r_0"));
    host.on("GET", `${list}&cursor=after%2Br_0`, page([pending]));

    expect(await host.wire.read(queue, host.call)).toMatchObject({ ready: false, pendingOperation: "op_create" });
  });

  test("writes references as uids", async () => {
    holds({ worker: "ModuleWorker", version: "WorkerVersion" });
    const spec = { worker: "worker", versions: [{ workerVersion: "version", weight: 10000 }] };

    const { body } = await host.wire.prepareCreate({ ...addressOf("WorkerDeployment", "live"), spec }, host.call);

    expect(JSON.parse(body).spec).toEqual({
      worker: { resourceUid: "worker-uid" },
      versions: [{ workerVersion: { resourceUid: "version-uid" }, weight: 10000 }],
    });
  });

  test.each([
    ["ModuleWorker", "0.3.0", ["ready"]],
    ["WorkerBundle", "0.2.0", ["manifestSha256"]],
    ["StaticAssetBundle", "0.2.0", ["manifestSha256"]],
    ["WorkerVersion", "0.5.0", ["ready"]],
    ["WorkerDeployment", "0.4.0", ["ready", "active"]],
    ["WorkerEndpoint", "0.3.0", ["tlsReady", "activeDeploymentRouteReady"]],
    ["WorkerCustomDomain", "0.3.0", ["dnsControlVerified", "tlsReady", "activeDeploymentRouteReady"]],
    ["WorkerCronTrigger", "0.3.0", ["scheduleReady"]],
    ["EdgeKVNamespace", "0.2.0", ["namespaceExists"]],
    ["ObjectBucket", "0.2.0", ["bucketExists"]],
    ["SQLiteDatabase", "0.2.0", ["databaseExists"]],
    ["SQLiteMigrationSet", "0.2.0", ["manifestSha256"]],
    ["SQLiteMigrationApplication", "0.2.0", ["ready"]],
    ["AtLeastOnceQueue", "0.2.0", ["queueExists"]],
    ["QueueConsumer", "0.3.0", ["queueExists", "workerExists", "consumerAttached"]],
    ["ActorNamespace", "0.3.0", ["ready"]],
    ["DurableWorkflow", "0.3.0", ["ready"]],
  ])("%s %s is ready only on all of %j", async (kind, version, members) => {
    const address = { ...addressOf(kind, "it"), uid: "r_1" };
    const isReady = async (seen) => {
      const observed = Object.fromEntries(seen.map((member) => [member, true]));
      host.on(
        "GET",
        `${BASE}/resources/r_1`,
        ok(resource(address, { form: `${FORMS}/${kind}/${version}/`, observed })),
      );
      return (await host.wire.read(address, host.call)).ready;
    };

    expect(await isReady(members)).toBe(true);
    for (const missing of members) expect(await isReady(members.filter((each) => each !== missing))).toBe(false);
  });
});

test("the API is wherever discovery puts it", async () => {
  host = await startV2({ base: "/elsewhere" });
  host.on("GET", "/elsewhere/resources/r_1", ok(stored()));

  expect(await host.wire.read(fence, host.call)).toMatchObject({ uid: "r_1" });
});

test("resending stops before the replay window ends", async () => {
  host = await startV2({ replayWindowSeconds: 1 });
  host.on("POST", `${BASE}/resources`, { ...problem(503, "temporarily_unavailable"), headers: { "retry-after": "1" } });
  const request = await host.wire.prepareCreate({ ...queue, spec: SPEC }, host.call);

  await expect(host.wire.create(queue, request, host.call)).rejects.toThrow("temporarily_unavailable");
  expect(request.replayUntil).toBeLessThan(Date.now() + 1000);
  expect(await host.wire.create(queue, { ...request, replayUntil: 1 }, host.call)).toEqual({ state: "expired" });
});

test("a create names an Offering by its id and revision, and picks none among several", async () => {
  host = await startV2({ offerings: true });
  const offering = (id) => ({ id, revision: "rev-7", form: QUEUE_FORM, label: id, description: "Capacity" });
  host.on("GET", `${BASE}/offerings?form=${QUEUE_FORM}&space=default`, page(["large", "standard"].map(offering)));

  const { body } = await host.wire.prepareCreate({ ...queue, spec: SPEC, offering: "standard" }, host.call);

  expect(JSON.parse(body).offering).toEqual({ id: "standard", revision: "rev-7" });
  await expect(host.wire.offering(queue)).rejects.toThrow(/large.*standard/);
});

describe("secrets", () => {
  const version = addressOf("WorkerVersion", "version");
  const spec = { worker: "worker", bundle: "bundle", handlers: ["fetch"], requiredSensitiveVars: ["ONE", "TWO"] };

  test.each([
    [true, false],
    [false, true],
  ])("need both flags: discovery %s, support %s", async (discovered, supported) => {
    host = await startV2({ privateInputs: discovered });
    const form = version.identity.url;
    host.on("GET", `${BASE}/support?form=${form}`, ok({ form, supported: true, privateInputs: supported }));

    expect(await host.wire.lacks(version.identity, spec)).toEqual([expect.stringContaining("privateInputs")]);
  });

  test("go beside the spec, and again whole and with no key when the Operation waits for one", async () => {
    host = await startV2({ privateInputs: true });
    holds({ worker: "ModuleWorker", bundle: "WorkerBundle" });
    const privateInputs = { ONE: "first", TWO: "second" };
    const waiting = operation("create", "waiting_input", { inputRequired: { names: ["ONE"], reason: "expired" } });
    const posts = host.on("POST", `${BASE}/resources`, { status: 202, json: waiting });
    const puts = host.on("PUT", `${BASE}/operations/op_create/private-inputs`, ok(operation("create", "queued")));
    succeeds("create", resource(version));

    const end = await create({ ...version, spec }, { ...host.call, secrets: () => privateInputs });

    expect(end.state).toBe("done");
    expect(posts()[0].body.privateInputs).toEqual(privateInputs);
    expect(puts().map(({ body }) => body)).toEqual([{ privateInputs }]);
    expect(Object.keys(puts()[0].headers).filter((name) => /idempotency|takoform/.test(name))).toEqual([]);
  });
});
