import { startTestHost } from "../support/host";
import { FENCE, hex, MODULE, only, outcome, wireOf } from "./wire";

const QUEUE = "AtLeastOnceQueue";
const INVALID = [400, "invalid_argument"];
const retention = (messageRetentionSeconds) => ({ messageRetentionSeconds });

describe.each(["v1beta1", "v1"])("lane %s", (lane) => {
  let host, wire;
  beforeEach(async () => {
    host = await startTestHost();
    wire = wireOf(host, lane);
  });
  afterEach(() => host.close());

  describe("identity and fences", () => {
    test("the generation moves with the spec, in which defaults are filled", async () => {
      const created = await wire.create(QUEUE, "q", retention(60));
      expect([created.status, created.headers.get("ETag"), created.body.spec.deliveryDelaySeconds]).toEqual([
        201,
        '"1"',
        0,
      ]);
      expect((await wire.update(QUEUE, "q", created.body.spec)).body.metadata).toEqual(created.body.metadata);
      expect((await wire.update(QUEUE, "q", retention(61))).body.metadata).toMatchObject({
        generation: "2",
        revision: "2",
      });
    });

    test("a deployment moves its worker's revision, and a delete honours If-Match", async () => {
      await wire.deployed("api");
      await wire.delete("WorkerDeployment", "api-live");
      await wire.delete("WorkerVersion", "api-v1");
      expect((await wire.read("ModuleWorker", "api")).body.metadata).toMatchObject({ generation: "1", revision: "3" });
      const remove = async (headers) => outcome(await wire.delete("ModuleWorker", "api", headers));
      expect(await remove({ "If-Match": '"2"' })).toEqual([412, "revision_conflict"]);
      expect(await remove({ [FENCE]: "2" })).toEqual([412, "generation_conflict"]);
      expect(await remove({ [FENCE]: undefined })).toEqual(INVALID);
      expect(await remove({ "If-Match": '"3"' })).toEqual([204, undefined]);
    });

    test("an apply must be the one that was prepared, for the same incarnation", async () => {
      await wire.make(QUEUE, "q", retention(60));
      const update = await wire.prepared(QUEUE, "q", retention(61), "1");
      expect(outcome(await update({}, { spec: retention(62) }))).toEqual(INVALID);
      expect(outcome(await update({}, { expectedUid: "res_other" }))).toEqual([409, "uid_mismatch"]);
      await wire.delete(QUEUE, "q");
      await wire.make(QUEUE, "q", retention(60));
      expect(outcome(await update())).toEqual(INVALID);
    });

    test("prepare refuses a taken name, and resolves references only on v1", async () => {
      await wire.make("ModuleWorker", "api");
      const prepare = (...args) => wire.send("POST", "/resources/prepare", wire.document(...args));
      expect(outcome(await prepare("ModuleWorker", "api"))).toEqual(INVALID);
      expect((await prepare("WorkerEndpoint", "url", { worker: "later" })).status).toBe(lane === "v1" ? 404 : 200);
      expect(outcome(await wire.create("WorkerEndpoint", "url", { worker: "later" }))).toEqual([
        404,
        "resource_not_found",
      ]);
    });

    test("a revision takes no second apply", async () => {
      await wire.deployed("api");
      const { body } = await wire.read("WorkerBundle", "api-code");
      expect(outcome(await wire.update("WorkerBundle", "api-code", body.spec))).toEqual(INVALID);
    });

    test("a resource answers only under its recorded Form", async () => {
      await wire.make("ModuleWorker", "api");
      const otherDigest = wire.query("ModuleWorker").replace(/[0-9a-f]{64}/, "0".repeat(64));
      expect(outcome(await wire.send("GET", wire.path("ModuleWorker", "api") + otherDigest))).toEqual([
        404,
        "form_unknown",
      ]);
      expect(outcome(await wireOf(host, "v1alpha3").read("ModuleWorker", "api"))).toEqual([404, "resource_not_found"]);
    });

    test("a native id is adopted once", async () => {
      const adopt = (name) => {
        const body = { ...wire.document("ObjectBucket", name), nativeId: "bucket-1" };
        return wire.send("POST", `${wire.path("ObjectBucket", name)}/import`, body, { "If-None-Match": "*" });
      };
      expect((await adopt("a")).status).toBe(201);
      expect(outcome(await adopt("b"))).toEqual([409, "import_conflict"]);
    });

    test("a lost target shows as drift until the source is applied again", async () => {
      await wire.deployed("api");
      const reason = async () => (await wire.read("WorkerDeployment", "api-live")).body.status.conditions[0].reason;
      await host.remove("WorkerVersion");
      expect(await reason()).toBe("DependencyMissing");
      expect(host.runtime.plan.workers).toEqual([]);
      await wire.version("api", "api-v1");
      expect(await reason()).toBe("ExternalChange");
      const { body } = await wire.update("WorkerDeployment", "api-live", only("api", "api-v1"));
      expect([await reason(), body.metadata.generation, body.metadata.revision]).toEqual(["Available", "1", "4"]);
      expect(host.runtime.plan.workers).toHaveLength(1);
    });

    test("a reassigned address moves the revision alone", async () => {
      await wire.deployed("api");
      await wire.make("WorkerEndpoint", "url", { worker: "api" });
      const hostname = await host.reassignAddress();
      const expected = { metadata: { generation: "1", revision: "2" }, status: { outputs: { hostname } } };
      expect((await wire.read("WorkerEndpoint", "url")).body).toMatchObject(expected);
    });
  });

  describe("replay", () => {
    test("a create replays until its resource is gone or its record expires", async () => {
      const create = await wire.prepared("SQLiteDatabase", "db");
      const [first, twin] = await Promise.all([create(), create()]);
      await host.restart();
      expect([twin.body, (await create()).body]).toEqual([first.body, first.body]);
      expect(outcome(await create({ "Idempotency-Key": "another" }))).toEqual([412, "generation_conflict"]);
      expect(outcome(await create({ "If-Match": '"1"' }))).toEqual(INVALID);

      await wire.delete("SQLiteDatabase", "db");
      expect((await create()).body.metadata.uid).not.toBe(first.body.metadata.uid);
      host.expireRecords();
      expect((await create()).status).toBe(412);
    });

    test("a repeated delete spares the name's next holder", async () => {
      for (const remaining of [0, 1]) {
        await wire.make("SQLiteDatabase", "db");
        expect((await wire.delete("SQLiteDatabase", "db", { "Idempotency-Key": "same" })).status).toBe(204);
        expect(host.contents()).toHaveLength(remaining);
      }
    });
  });

  describe("Operations", () => {
    const poll = ({ body }) => wire.send("GET", `/operations/${body.operation.id}`);

    test("a create commits when its delay is over, also across a restart", async () => {
      await host.configure({ operationDelayMs: Infinity });
      const create = await wire.prepared("SQLiteDatabase", "db");
      const accepted = await create();
      await host.restart();
      host.expireRecords();
      expect([accepted.status, (await poll(accepted)).body.done, host.contents()]).toEqual([202, false, []]);
      await host.configure({ operationDelayMs: 0 });
      expect((await poll(accepted)).body.result.resource).toEqual((await wire.read("SQLiteDatabase", "db")).body);
      expect((await create()).body).toEqual(accepted.body);
      host.expireRecords();
      expect(outcome(await poll(accepted))).toEqual([404, "operation_not_found"]);
    });

    test("a short delay passes by itself", async () => {
      await host.configure({ operationDelayMs: 20 });
      const accepted = await wire.create("SQLiteDatabase", "db");
      while (!(await poll(accepted)).body.done);
      expect(host.contents()).toHaveLength(1);
    });

    test("a delete is bound to the incarnation that it was accepted for", async () => {
      await wire.make("SQLiteDatabase", "db");
      await host.configure({ operationDelayMs: 600_000 });
      const accepted = await wire.delete("SQLiteDatabase", "db");
      await host.remove("SQLiteDatabase");
      // Accepted in the past, the create falls due before the delete.
      await host.configure({ now: () => Date.now() - 700_000 });
      await wire.make("SQLiteDatabase", "db");
      await host.configure({ now: Date.now });
      await host.configure({ operationDelayMs: 0 });
      expect(outcome(await poll(accepted))).toEqual([200, "uid_mismatch"]);
      expect(host.contents()).toHaveLength(1);
    });

    test("a cancelled change is not made", async () => {
      await host.configure({ operationDelayMs: Infinity });
      const { body } = await wire.create("SQLiteDatabase", "db");
      expect(outcome(await wire.send("POST", `/operations/${body.operation.id}/cancel`))).toEqual([
        200,
        "operation_cancelled",
      ]);
      await host.configure({ operationDelayMs: 0 });
      expect(host.contents()).toEqual([]);
    });
  });

  describe("uploads", () => {
    const entry = { path: "index.js", text: "code", mediaType: MODULE };
    const digest = `sha256:${hex("code")}`;
    const start = (manifest = wire.manifest("WorkerBundle", [entry])) =>
      wire.send("POST", "/artifacts/uploads", { manifest });

    test("only verified bytes are committed, and a session outlasts a restart", async () => {
      const { uploadId, missingBlobs } = (await start()).body;
      const put = (text) => wire.send("PUT", `/artifacts/uploads/${uploadId}/blobs/${digest}`, text);
      const commit = () => wire.send("POST", `/artifacts/uploads/${uploadId}/commit`);
      expect(missingBlobs).toEqual([digest]);
      for (const text of ["edoc", "code and more"]) expect(outcome(await put(text))).toEqual([400, "artifact_invalid"]);
      expect(outcome(await commit())).toEqual([404, "artifact_missing"]);
      await host.restart();
      expect((await put("code")).status).toBe(201);
      const { body } = await commit();
      expect((await start()).body.missingBlobs).toEqual([]);
      expect(outcome(await wire.create("StaticAssetBundle", "pages", body))).toEqual([400, "artifact_invalid"]);
      expect(outcome(await wire.create("WorkerBundle", "code", { manifestDigest: digest }))).toEqual([
        404,
        "artifact_missing",
      ]);
    });

    test.each([
      ["a path that climbs", (manifest) => (manifest.modules[0].name = "../index.js")],
      ["both shapes", (manifest) => (manifest.files = [])],
      ["no main module", (manifest) => (manifest.mainModule = "other.js")],
      ["a bad digest", (manifest) => (manifest.modules[0].digest = "sha256:../host.json")],
      [
        "a stray source map",
        ({ modules }) => modules.push({ ...modules[0], name: "x.map", mediaType: "application/source-map+json" }),
      ],
      ["more than the Host's limit", () => host.configure({ artifactLimits: { maxBytes: 3 } })],
    ])("a manifest with %s is refused", async (_, spoil) => {
      const manifest = wire.manifest("WorkerBundle", [entry]);
      await spoil(manifest);
      expect(outcome(await start(manifest))).toEqual([400, "artifact_invalid"]);
    });
  });

  test.each([
    ["a member twice", (text) => text.replace("{", '{"kind":"X",')],
    ["an unknown member", (text) => text.replace("{", '{"status":{},')],
    ["a field of another lane", (text) => text.replace('"spec":{', '"spec":{"artifact":{},')],
    ["an infinite number", (text) => text.replace('"spec":{', '"spec":{"x":1e999,')],
    ["deep nesting", () => "[".repeat(100_000) + "]".repeat(100_000)],
    ["bytes that are not UTF-8", (text) => Buffer.from(text.replace("test", "t\xffst"), "latin1")],
  ])("a body with %s is refused", async (_, spoil) => {
    const text = JSON.stringify(wire.document("WorkerBundle", "code", { manifestDigest: `sha256:${hex("")}` }));
    expect(outcome(await wire.send("POST", "/resources/prepare", spoil(text)))).toEqual(INVALID);
  });
});
