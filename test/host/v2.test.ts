import { once } from "node:events";
import { createServer } from "node:http";
import { startTestHost } from "../support/host";
import { FENCE, hex, message, only, outcome, send, wireOf } from "./wire";

const QUEUE = "AtLeastOnceQueue";
const KEY = { "Idempotency-Key": "0123456789abcdef" };
const retention = (messageRetentionSeconds) => ({ messageRetentionSeconds });

let host, wire;
beforeEach(async () => {
  host = await startTestHost();
  wire = wireOf(host, "v2");
});
afterEach(() => host.close());

const poll = async ({ body }) => (await wire.send("GET", `/operations/${body.id}`)).body;
const read = async (name) => (await wire.read(undefined, name)).body;

test("a resource exists from acceptance, and is observed once its Operation has run", async () => {
  await host.configure({ operationDelayMs: Infinity });
  const accepted = await wire.create(QUEUE, "q", retention(60));
  expect([accepted.status, accepted.headers.get("Retry-After")]).toEqual([202, "1"]);
  expect(accepted.headers.get("Location")).toBe(
    `${host.endpoint}/apis/forms.takoform.com/v2/operations/${accepted.body.id}`,
  );
  expect(await read("q")).toMatchObject({ phase: "pending", observedGeneration: 0, observedAt: null, observed: {} });
  expect(outcome(await wire.delete(QUEUE, "q"))).toEqual([409, "resource_busy"]);
  expect(outcome(await wire.create("ModuleWorker", "q"))).toEqual([409, "name_conflict"]);

  await host.restart();
  await host.configure({ operationDelayMs: 0 });
  expect(await poll(accepted)).toMatchObject({ status: "succeeded", effect: "complete", generation: 1 });
  expect(await read("q")).toMatchObject({ phase: "idle", observedGeneration: 1, observed: { queueExists: true } });
});

test("every update and delete is fenced, and moves the generation", async () => {
  await wire.make(QUEUE, "q", retention(60));
  const update = (fence) => wire.update(QUEUE, "q", retention(60), {}, { [FENCE]: fence });
  expect(outcome(await update(undefined))).toEqual([428, "expected_generation_required"]);
  expect((await update("1")).body.generation).toBe(2);
  expect(outcome(await update("1"))).toEqual([409, "generation_conflict"]);
  expect((await wire.delete(QUEUE, "q")).body).toMatchObject({ action: "delete", generation: 3 });
  expect(outcome(await wire.read(QUEUE, "q"))).toEqual([404, "not_found"]);
});

test("a key replays its Operation for the window, even after a delete", async () => {
  const create = (spec) => wire.create(QUEUE, "q", spec, {}, KEY);
  const first = await create({ messageRetentionSeconds: 60, deliveryDelaySeconds: 1 });
  await wire.delete(QUEUE, "q");
  expect((await create({ deliveryDelaySeconds: 1, messageRetentionSeconds: 60 })).body).toEqual(first.body);
  expect(outcome(await create(retention(60)))).toEqual([409, "idempotency_conflict"]);
  host.expireRecords();
  expect((await poll(first)).code).toBe("not_found");
  expect((await create(retention(60))).body.resourceUid).not.toBe(first.body.resourceUid);
});

test("a failed update leaves the old versions serving and held, until an update repairs it", async () => {
  await wire.deployed("api");
  await wire.version("api", "api-v2");
  const promote = () => wire.update("WorkerDeployment", "api-live", only("api", "api-v2"));
  const serving = () => host.runtime.plan.workers[0].versions[0].uid;
  host.failNextOperation();
  expect((await promote()).body).toMatchObject({ status: "failed", effect: "partial" });
  expect(await read("api-live")).toMatchObject({ phase: "error", generation: 2, observedGeneration: 1 });
  expect(serving()).toBe(wire.uids.get("api-v1"));
  expect(outcome(await wire.delete("WorkerVersion", "api-v1"))).toEqual([409, "dependency_conflict"]);
  await promote();
  expect(serving()).toBe(wire.uids.get("api-v2"));
});

test("a reference must be to a usable resource of its Form, in its space", async () => {
  await wire.deployed("api");
  const elsewhere = Object.assign(wireOf(host, "v2", "elsewhere"), { uids: wire.uids });
  expect(outcome(await elsewhere.version("api", "v"))).toEqual([422, "invalid_spec"]);
  expect(outcome(await wire.version("api", "v", { bundle: "api" }))).toEqual([422, "invalid_spec"]);
  host.failNextOperation();
  await wire.create("EdgeKVNamespace", "kv");
  const kvBindings = [{ name: "KV", resource: "kv" }];
  expect(outcome(await wire.version("api", "v", { kvBindings }))).toEqual([409, "dependency_conflict"]);
});

test("assets alone can serve an endpoint", async () => {
  await wire.files("StaticAssetBundle", "pages", { "index.html": "hi" });
  const assets = { bundle: "pages", runWorkerFirst: false, notFoundHandling: "none" };
  await wire.deployed("site", { bundle: undefined, handlers: [], assets });
  await wire.make("WorkerEndpoint", "url", { worker: "site" });
  expect((await read("site-v1")).observed).toEqual({ ready: true, resolvedBindings: true });
});

test("lists are filtered and paged in uid order", async () => {
  for (const name of ["a", "b", "c"]) await wire.make("ModuleWorker", name);
  const list = async (query) => (await wire.send("GET", `/resources?${query}`)).body;
  const first = await list("space=test&limit=2");
  const second = await list(`space=test&cursor=${first.nextCursor}`);
  expect([...first.items, ...second.items].map(({ uid }) => uid)).toEqual([...wire.uids.values()].sort());
  expect(second.nextCursor).toBeNull();
  expect((await list("space=test&name=b")).items).toMatchObject([{ name: "b" }]);
  for (const query of [`cursor=${first.nextCursor}`, "limit=0", "kind=X", "name=a&name=b"]) {
    expect((await list(query)).code).toBe("invalid_request");
  }
});

test("with Offerings, a create selects a current one", async () => {
  const create = (offering) => wire.create("ModuleWorker", "api", {}, { offering });
  expect(outcome(await create({ id: "basic", revision: "2" }))).toEqual([422, "capability_required"]);
  await host.configure({ offerings: [{ id: "basic", revision: "2" }] });
  const query = new URLSearchParams({ form: wire.identity("ModuleWorker").url, space: "test" });
  expect((await wire.send("GET", `/offerings?${query}`)).body.items).toMatchObject([{ id: "basic", revision: "2" }]);
  expect((await create()).status).toBe(400);
  expect(outcome(await create({ id: "basic", revision: "1" }))).toEqual([409, "offering_changed"]);
  await create({ id: "basic", revision: "2" });
  expect((await read("api")).offering).toEqual({ id: "basic", revision: "2" });
});

describe("secrets", () => {
  const spec = { worker: "api", bundle: "api-code", handlers: ["fetch"], requiredSensitiveVars: ["KEY"] };
  const create = (privateInputs) => wire.create("WorkerVersion", "v", spec, { privateInputs });
  beforeEach(() => wire.deployed("api"));

  test("are exactly the declared ones, reach the runtime, and never change or show", async () => {
    for (const inputs of [undefined, { KEY: "" }, { KEY: 1 }, { KEY: "hunter2", MORE: "hunter2" }]) {
      const answer = await create(inputs);
      expect(outcome(answer)).toEqual([422, "invalid_spec"]);
      expect(message(answer)).not.toContain("hunter2");
    }
    expect(JSON.stringify([(await create({ KEY: "hunter2" })).body, await read("v")])).not.toContain("hunter2");
    expect((await wire.update("WorkerVersion", "v", spec, { privateInputs: { KEY: "other" } })).status).toBe(422);
    expect((await wire.update("WorkerVersion", "v", spec)).status).toBe(200);
    await wire.update("WorkerDeployment", "api-live", only("api", "v"));
    expect(host.runtime.plan.workers[0].versions[0].vars).toEqual({ KEY: "hunter2" });
  });

  test("that were lost must be sent again unchanged", async () => {
    host.loseNextSecrets();
    const { body } = await create({ KEY: "hunter2" });
    expect(body).toMatchObject({ status: "waiting_input", inputRequired: { names: ["KEY"] } });
    const resend = (KEY) => wire.send("PUT", `/operations/${body.id}/private-inputs`, { privateInputs: { KEY } });
    expect(outcome(await resend("other"))).toEqual([409, "private_inputs_conflict"]);
    expect((await resend("hunter2")).body.status).toBe("succeeded");
    expect(outcome(await resend("hunter2"))).toEqual([409, "operation_terminal"]);
  });
});

describe("artifacts", () => {
  let server, origin, requests, answerFile;
  const manifest = () =>
    JSON.stringify({
      files: [{ path: "a b.txt", url: `${origin}/file`, sha256: hex("text"), mediaType: "text/plain" }],
    });
  const create = () =>
    wire.create("StaticAssetBundle", "pages", { artifact: { url: `${origin}/manifest`, sha256: hex(manifest()) } });

  beforeEach(async () => {
    requests = [];
    answerFile = (response) => response.end("text");
    server = createServer((request, response) => {
      requests.push(request);
      return request.url === "/manifest" ? response.end(manifest()) : answerFile(response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${server.address().port}`;
  });
  afterEach(() => server.close().closeAllConnections());

  test("are fetched with no credentials, unless the store has them", async () => {
    await wire.store("blobs", "text");
    await create();
    expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([["/manifest", undefined]]);
    expect((await read("pages")).observed).toEqual({
      manifestSha256: hex(manifest()),
      fileCount: 1,
      totalBytes: 4,
      files: [{ path: "a b.txt", sha256: hex("text"), mediaType: "text/plain", byteSize: 4 }],
    });
  });

  test.each([
    ["a redirect", (response) => response.writeHead(302, { Location: "/elsewhere" }).end()],
    ["compression", (response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end("text")],
    ["other bytes", (response) => response.end("other")],
    ["too many bytes", (response) => response.end(Buffer.alloc(17 * 2 ** 20))],
  ])("fail on %s", async (_, answer) => {
    answerFile = answer;
    expect((await create()).body).toMatchObject({
      status: "failed",
      effect: "none",
      error: { code: "artifact_invalid" },
    });
    expect(requests).toHaveLength(2);
    expect(await read("pages")).toMatchObject({ phase: "error", observedAt: null });
  });

  test("the store keeps only bytes that have their name's digest", async () => {
    const path = `/store/blobs/${hex("text")}`;
    expect((await send(host, "PUT", path, "other")).status).toBe(400);
    expect((await send(host, "HEAD", path)).status).toBe(404);
    await send(host, "PUT", path, "text");
    expect((await send(host, "GET", path)).body).toBe("text");
    expect((await send(host, "GET", "/store/blobs/..%2Fhost.json")).status).toBe(400);
  });
});

test("bad requests get problem documents", async () => {
  expect(outcome(await wire.send("POST", "/resources", " ".repeat(2 ** 20 + 1)))).toEqual([413, "request_too_large"]);
  expect(outcome(await wire.send("POST", "/resources", "{}", { "Content-Type": "text/plain" }))).toEqual([
    415,
    "unsupported_media_type",
  ]);
  expect(outcome(await wire.create("ModuleWorker", "api", {}, {}, { "Idempotency-Key": "short" }))).toEqual([
    400,
    "invalid_request",
  ]);
  const { headers, body } = await wire.send("PATCH", "/resources");
  expect([headers.get("Content-Type"), headers.get("Allow")]).toEqual(["application/problem+json", "GET, POST"]);
  expect(body).toMatchObject({
    type: "about:blank",
    title: "Method Not Allowed",
    status: 405,
    code: "method_not_allowed",
  });
});
