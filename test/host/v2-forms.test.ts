import { startTestHost } from "../support/host";
import { formUrl, message, only, outcome, wireOf } from "./wire";

const [SET, APPLICATION] = ["SQLiteMigrationSet", "SQLiteMigrationApplication"];
const CONTAINER = formUrl("Container", "0.1.0");
const WIDGET = "https://forms.example/widget/1";
const INVALID = [422, "invalid_spec"];
const HELD = [409, "dependency_conflict"];

let host, wire;
beforeEach(async () => {
  host = await startTestHost({ extraForms: [CONTAINER, WIDGET] });
  wire = wireOf(host, "v2");
});
afterEach(() => host.close());

const at = (kind, version) => ({ form: formUrl(kind, version) });
const support = async (form) => (await wire.send("GET", `/support?${new URLSearchParams({ form })}`)).body;
const read = async (name) => (await wire.read(undefined, name)).body;
const ref = (name) => ({ resourceUid: wire.uids.get(name) });
const createAny = (form, name, spec, extra) => wire.create("FormResource", name, {}, { form, spec, ...extra });

describe("Form versions", () => {
  const migrate = async (name, files, setVersion, applicationVersion = setVersion) => {
    await wire.files(SET, `${name}-set`, files, at(SET, setVersion));
    const spec = { database: "db", migrationSet: `${name}-set` };
    return wire.create(APPLICATION, name, spec, at(APPLICATION, applicationVersion));
  };

  test("a reference may name only the versions that its Form accepts", async () => {
    await wire.deployed("api");
    await wire.make("ObjectBucket", "files", {}, at("ObjectBucket", "0.3.0"));
    const spec = { bucketBindings: [{ name: "FILES", resource: "files" }] };
    const refused = await wire.version("api", "new", spec);
    expect(outcome(refused)).toEqual(INVALID);
    expect(message(refused)).toContain("ObjectBucket/0.3.0/");
    expect((await wire.version("api", "new", spec, at("WorkerVersion", "0.7.0"))).body.status).toBe("succeeded");
    expect(outcome(await wire.update("WorkerDeployment", "api-live", only("api", "new")))).toEqual(INVALID);
  });

  test("a field that the version lacks is refused, even when empty", async () => {
    await wire.deployed("api");
    const spec = { containerBindings: [] };
    expect(message(await wire.version("api", "new", spec))).toMatch(/containerBindings is not a field of .*0\.5\.0/);
    expect((await wire.version("api", "new", spec, at("WorkerVersion", "0.7.0"))).status).toBe(200);
  });

  test("a worker has one deployment across versions", async () => {
    await wire.deployed("api");
    const create = () => wire.create("WorkerDeployment", "b", only("api", "api-v1"), at("WorkerDeployment", "0.6.0"));
    expect(message(await create())).toContain("admits one WorkerDeployment");
    await wire.delete("WorkerDeployment", "api-live");
    expect((await create()).body.status).toBe("succeeded");
  });

  test("a database keeps its ledger across versions", async () => {
    await wire.make("SQLiteDatabase", "db");
    await migrate("first", { "1.sql": "SELECT 1;" }, "0.2.0");
    const files = { "1.sql": "SELECT 1;", "2.sql": "SELECT 2;" };
    expect(outcome(await migrate("mixed", files, "0.2.0", "0.4.0"))).toEqual(INVALID);
    expect((await migrate("edited", { "1.sql": "SELECT 3;" }, "0.3.0")).body.error.code).toMatch(/history_conflict/);
    expect((await migrate("second", files, "0.4.0")).body.status).toBe("succeeded");
    expect(host.runtime.ledgers.get(wire.uids.get("db")).map(({ path }) => path)).toEqual(["1.sql", "2.sql"]);
  });

  test("a version outside formVersions can only be read and deleted", async () => {
    await wire.make("ObjectBucket", "old");
    await host.configure({ formVersions: { ObjectBucket: ["0.3.0"] } });
    expect(await support(formUrl("ObjectBucket", "0.2.0"))).toMatchObject({ supported: false, operations: [] });
    expect((await support(formUrl("ObjectBucket", "0.3.0"))).supported).toBe(true);
    expect(outcome(await wire.create("ObjectBucket", "other"))).toEqual([422, "unsupported_form"]);
    expect(outcome(await wire.update("ObjectBucket", "old"))).toEqual([422, "unsupported_form"]);
    expect(host.contents()).toMatchObject([{ form: (await read("old")).form }]);
    expect((await wire.delete("ObjectBucket", "old")).body.status).toBe("succeeded");
    await wireOf(host, "v1").make("ObjectBucket", "earlier-lane");
  });
});

describe("any Form", () => {
  test("is stored with any spec and secrets, and outlasts the setting", async () => {
    const spec = { worker: null, spec: [1, { "a b": {} }], className: "x" };
    expect(await support(WIDGET)).toMatchObject({ supported: true, privateInputs: true });
    expect(outcome(await createAny(`${WIDGET}/`, "w", {}))).toEqual([422, "unsupported_form"]);
    expect(outcome(await createAny(WIDGET, "w", {}, { privateInputs: { key: 1 } }))).toEqual(INVALID);
    await createAny(WIDGET, "w", { size: 1 }, { privateInputs: { key: "hunter2" } });
    expect((await wire.change("PUT", "w", { spec, privateInputs: { other: "hunter2" } })).body.status).toBe(
      "succeeded",
    );

    await host.restart({ extraForms: [] });
    const stored = await read("w");
    expect([stored.form, stored.spec, stored.observed, stored.output]).toEqual([WIDGET, spec, { ready: true }, {}]);
    expect(JSON.stringify(stored)).not.toContain("hunter2");
    expect((await wire.delete(undefined, "w")).body.status).toBe("succeeded");
  });

  test("a reference anywhere in the spec must be in the space, and holds its target", async () => {
    await wire.make("EdgeKVNamespace", "kv");
    const spec = { stores: [{ main: ref("kv") }] };
    expect(outcome(await createAny(WIDGET, "w", { a: [{ resourceUid: "res_none" }] }))).toEqual(INVALID);
    expect(outcome(await createAny(WIDGET, "w", spec, { space: "elsewhere" }))).toEqual(INVALID);
    await createAny(WIDGET, "w", spec);
    await host.restart();
    expect(outcome(await wire.delete(undefined, "kv"))).toEqual(HELD);
    await wire.change("PUT", "w", { spec: {} });
    expect((await wire.delete(undefined, "kv")).body.status).toBe("succeeded");
  });

  test("containerBindings may name a Container, and no other Form", async () => {
    await wire.deployed("api");
    await createAny(WIDGET, "w", {});
    await createAny(CONTAINER, "app", { image: "x" });
    const bind = (resource) =>
      wire.version("api", "new", { containerBindings: [{ name: "APP", resource }] }, at("WorkerVersion", "0.7.0"));
    expect(outcome(await bind("w"))).toEqual(INVALID);
    await bind("app");
    expect((await read("new")).spec.containerBindings).toEqual([{ name: "APP", resource: ref("app") }]);
    expect(outcome(await wire.delete(undefined, "app"))).toEqual(HELD);
  });
});
