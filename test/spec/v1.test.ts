import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { discover, failure, PREPARE_DIGEST, readiness, resourceDocument, REVIEW } from "./formref";
import { LOST, ok, startScript } from "./script";

// Host API v1 shows no whole exchange. These follow its text, and where that leaves the shape to a schema, what the
// provider 4 client sends and takoserver's v1 routes answer.

const GROUP = "edge.forms.takoform.com";
const lane = laneOf("v1");
const identityOf = (kind) => defaultIdentity(formOf(kind), lane);
const queue = { identity: identityOf("AtLeastOnceQueue"), space: "prod", name: "jobs" };
const fence = { ...queue, uid: "uid_1", generation: "1" };
const QUEUE_REF = {
  apiVersion: GROUP,
  kind: "AtLeastOnceQueue",
  definitionVersion: "0.1.0",
  schemaDigest: "sha256:0355b4d3073bc2707fccb6edd8c90350892059ecf08abfec00a00d950c9eaa0e",
};
const SPEC = { messageRetentionSeconds: 600, deliveryDelaySeconds: 0 };
const BASE = "/apis/forms.takoform.com/v1";
const PATH = `${BASE}/resources/${GROUP}/AtLeastOnceQueue/jobs`;
const EXACT = `${PATH}?space=prod&definitionVersion=0.1.0&schemaDigest=${QUEUE_REF.schemaDigest}`;
const ENVELOPE = {
  apiVersion: GROUP,
  kind: "AtLeastOnceQueue",
  form: { formRef: QUEUE_REF },
  metadata: { name: "jobs", space: "prod" },
  spec: SPEC,
};

/** The narrowest grammar that a v1 Host is known to hold keys to. */
const KEY = expect.stringMatching(/^[A-Za-z0-9][\w.:-]{7,127}$/);

const stored = (status) => resourceDocument(QUEUE_REF, "jobs", SPEC, status);
const operation = (rest) => ({
  apiVersion: "operations.takoform.com/v1alpha1",
  kind: "Operation",
  id: "op_1",
  ...rest,
});
const ACCEPTED = { status: 202, json: { operation: operation({ done: false }) } };

let host, wire;

beforeEach(async () => {
  host = await startScript("v1");
  discover(host, "v1");
  wire = host.client.wire(lane);
});

afterEach(async () => {
  await host.close();
  expect(host.unscripted).toEqual([]);
});

async function create(address = queue, spec = { messageRetentionSeconds: 600 }) {
  const request = await wire.prepareCreate({ ...address, spec }, host.call);
  return host.client.wait(address, await wire.create(address, request, host.call), host.call);
}

describe("a resource", () => {
  test("is prepared, then put under a path with no family version", async () => {
    const prepares = host.on("POST", `${BASE}/resources/prepare`, REVIEW);
    const puts = host.on("PUT", PATH, { status: 201, json: stored() });

    expect((await create()).resource).toMatchObject({ uid: "uid_1", generation: "1", ready: true, spec: SPEC });

    expect(prepares()[0].body).toEqual(ENVELOPE);
    const [{ headers, body }] = puts();
    expect(body).toEqual({ ...ENVELOPE, review: { prepareDigest: PREPARE_DIGEST } });
    expect(headers).toMatchObject({ authorization: "Bearer credential", "if-none-match": "*", "idempotency-key": KEY });
  });

  test("is sent again to the byte when the answer is lost, or the first send is still running", async () => {
    host.on("POST", `${BASE}/resources/prepare`, REVIEW);
    const puts = host.on("PUT", PATH, LOST, failure(409, "resource_busy", true), { status: 201, json: stored() });

    await create();

    expect(puts()).toEqual([puts()[0], puts()[0], puts()[0]]);
  });

  test("is read by three query keys, and is absent only for resource_not_found", async () => {
    const drifted = stored({ conditions: [readiness("False", "ExternalChange")] });
    host.on("GET", EXACT, ok(drifted), failure(404, "resource_not_found"), failure(404, "form_unknown"));

    expect(await wire.read(queue, host.call)).toMatchObject({ ready: false, drift: { reason: "ExternalChange" } });
    expect(await wire.read(queue, host.call)).toBeUndefined();
    await expect(wire.read(queue, host.call)).rejects.toThrow("form_unknown");
  });

  test("keeps a generation that no JavaScript number holds", async () => {
    const generation = "9223372036854775807";
    host.on("GET", EXACT, ok(stored({ generation })));

    expect(await wire.read(queue, host.call)).toMatchObject({ generation });
  });

  test("is updated under its generation and uid, and a stale one is not tried again", async () => {
    const prepares = host.on("POST", `${BASE}/resources/prepare`, REVIEW);
    const puts = host.on("PUT", PATH, failure(412, "generation_conflict"));

    await expect(wire.update(fence, SPEC, host.call)).rejects.toMatchObject({ refusal: "stale" });

    const headers = { "takoform-expected-generation": "1" };
    expect(prepares()).toMatchObject([{ headers }]);
    expect(puts()).toMatchObject([{ headers, body: { expectedUid: "uid_1" } }]);
    expect(puts()[0].headers).not.toHaveProperty("if-none-match");
  });

  test("is deleted under its generation and the revision just read", async () => {
    host.on("GET", EXACT, ok(stored({ revision: "4" })), ok(stored({ revision: "5" })));
    const deletes = host.on("DELETE", EXACT, failure(412, "revision_conflict"), { status: 204 });

    expect(await wire.delete(fence, host.call)).toEqual({ state: "done" });

    const [first, second] = deletes().map(({ headers }) => headers);
    expect(second).toMatchObject({ "takoform-expected-generation": "1", "if-match": '"5"', "idempotency-key": KEY });
    expect(second["idempotency-key"]).not.toBe(first["idempotency-key"]);
  });

  test("writes class bindings as references, and a service as a sealed slot", async () => {
    const address = { identity: identityOf("WorkerVersion"), space: "prod", name: "version" };
    const prepares = host.on("POST", `${BASE}/resources/prepare`, REVIEW);
    const spec = {
      ...{ worker: "app", bundle: "code", handlers: ["fetch"] },
      actorBindings: [{ name: "ROOMS", resource: "rooms" }],
      workflowBindings: [{ name: "ORDERS", resource: "orders" }],
      externalServices: [{ name: "MEDIA", service: "com.amazonaws.s3" }],
    };

    await wire.prepareCreate({ ...address, spec }, host.call);

    const service = { apiVersion: "standards.takoform.com/v1", protocol: "com.amazonaws.s3" };
    expect(prepares()[0].body.spec).toMatchObject({
      actorBindings: [{ name: "ROOMS", resource: { apiVersion: GROUP, kind: "ActorNamespace", name: "rooms" } }],
      workflowBindings: [{ name: "ORDERS", resource: { apiVersion: GROUP, kind: "DurableWorkflow", name: "orders" } }],
      externalServices: [{ name: "MEDIA", service, required: true }],
    });
  });
});

describe("an Operation", () => {
  const poll = (...answers) => {
    host.on("POST", `${BASE}/resources/prepare`, REVIEW);
    host.on("PUT", PATH, ACCEPTED);
    host.on("GET", `${BASE}/operations/op_1`, ...answers);
    return create();
  };

  test("comes wrapped, is polled bare, and ends with the resource", async () => {
    const end = await poll(
      ok(operation({ done: false })),
      ok(operation({ done: true, result: { resource: stored() } })),
    );

    expect(end).toMatchObject({ state: "done", resource: { uid: "uid_1" } });
  });

  test("that fails is final, and names its request", async () => {
    const end = await poll(ok(operation({ done: true, ...failure(503, "backend_unavailable").json })));

    expect(end).toMatchObject({ state: "failed", error: { message: expect.stringContaining("request req_1") } });
  });

  test("may be forgotten", async () => {
    expect(await poll(failure(404, "operation_not_found"))).toEqual({ state: "expired" });
  });
});

describe("support", () => {
  const version = identityOf("WorkerVersion");
  const supports = (identity, rest) => {
    const profile = { apiVersion: "support.takoform.com/v1", kind: "FormSupport", formRef: identity.ref };
    const operations = ["create", "read", "delete", "import", "observe"];
    host.on("GET", `${BASE}/support/forms`, ok({ profiles: [{ ...profile, operations, ...rest }] }));
  };

  test("is by all four members of the FormRef", async () => {
    supports(version, { formRef: { ...version.ref, schemaDigest: PREPARE_DIGEST } });

    expect(await wire.lacks(version, {})).toEqual([expect.stringContaining("WorkerVersion 0.3.0")]);
  });

  test("names the bindings, each with its version", async () => {
    supports(version, { supportedBindings: ["module-worker.actor@1.0.0", "module-worker.object-bucket@1.1.0"] });
    const bound = [{ name: "IT", resource: "it" }];

    const lacking = await wire.lacks(version, { actorBindings: bound, bucketBindings: bound, workflowBindings: bound });

    expect(lacking).toEqual([expect.stringContaining("module-worker.workflow")]);
  });

  test("is asked for each required service, and for no optional one", async () => {
    supports(version);
    const unsatisfiable = { apiVersion: "support.takoform.com/v1", kind: "StandardServiceSupport", satisfiable: false };
    host.on("GET", `${BASE}/support/standard-services/com.amazonaws.s3`, ok(unsatisfiable));
    const externalServices = [
      { name: "MEDIA", service: "com.amazonaws.s3" },
      { name: "DB", service: "org.postgresql.wire", required: false },
    ];

    expect(await wire.lacks(version, { externalServices })).toEqual([expect.stringContaining("com.amazonaws.s3")]);
  });
});
