import { FORMS } from "../../src/forms/catalog";
import { startTestHost } from "../support/host";
import { withPublished } from "../support/published";
import { newAjv, published, schemasOf } from "./schemas";
import { FENCE, MODULE, send, wireOf } from "./wire";

withPublished.describe.each(["v1alpha3", "v1beta1"])("the published schemas of %s", (lane) => {
  let host, wire, departures;
  const fits = (schema, { body }) => expect(departures(schema, body)).toEqual([]);

  beforeAll(async () => {
    departures = schemasOf(lane);
    host = await startTestHost();
    wire = wireOf(host, lane);
    await wire.deployed("api");
  });
  afterAll(() => host.close());

  test("hold for discovery and support", async () => {
    fits("discovery", await send(host, "GET", `/.well-known/takoform/${lane}`));
    fits("formsResponse", await wire.send("GET", `/forms${wire.query("WorkerVersion")}`));
    fits("supportProfilesResponse", await wire.send("GET", "/support/forms"));
    for (const path of [
      `forms/${wire.lane.family}/WorkerBundle/0.1.0`,
      "interfaces/edge.kv/1.0.0",
      "bindings/module-worker.sqlite/1.0.0",
    ]) {
      fits("host-support-profile", await wire.send("GET", `/support/${path}`));
    }
  });

  test("hold for resources and errors", async () => {
    const document = wire.document("WorkerEndpoint", "url", { worker: "api" });
    fits("validateResponse", await wire.send("POST", "/resources/validate", { ...document, spec: {} }));
    fits("prepareResponse", await wire.send("POST", "/resources/prepare", document));
    fits("resourceResponse", await wire.create("WorkerEndpoint", "url", { worker: "api" }));
    fits("resourceResponse", await wire.create("ModuleWorker", "idle"));
    const observe = `${wire.path("ModuleWorker", "api")}/observe${wire.query("ModuleWorker")}`;
    fits("resourceEnvelope", await wire.send("POST", observe, undefined, { [FENCE]: "1" }));
    fits("errorEnvelope", await wire.delete("ModuleWorker", "api"));
  });

  test("hold for uploads", async () => {
    const entries = [{ path: "a.js", text: "a", mediaType: MODULE }];
    const manifest = wire.manifest("WorkerBundle", entries);
    fits("artifactUploadStatus", await wire.send("POST", "/artifacts/uploads", { manifest }));
    const body = await wire.publish("WorkerBundle", entries);
    fits("artifactCommitResponse", { body });
    fits("artifact-manifest", await wire.send("GET", `/artifacts/${body.manifestDigest}`));
  });

  test("hold for Operations", async () => {
    await host.configure({ operationDelayMs: Infinity });
    const accepted = [await wire.create("EdgeKVNamespace", "kv"), await wire.create("EdgeKVNamespace", "kv")];
    await host.configure({ operationDelayMs: 0 });
    for (const answer of accepted) {
      fits("operationEnvelope", answer);
      fits("operation", await wire.send("GET", `/operations/${answer.body.operation.id}`));
    }
  });

  test("each generated definition has the published one's members, and takes its fixture", async () => {
    for (const { kind, slug } of FORMS.filter((form) => wire.identity(form.kind))) {
      const answer = await wire.send("GET", `/form-definitions/${wire.lane.family}/${kind}${wire.query(kind)}`);
      fits("formDefinitionResponse", answer);
      const folder = `${lane}/forms/${slug.replace("edge-object", "object")}`;
      const members = ({ desiredSchema }) => Object.keys(desiredSchema.properties ?? {}).sort();
      expect(members(answer.body)).toEqual(members(published(`${folder}/definition.json`)));
      if (lane !== "v1beta1") continue;
      const spec = published(`${folder}/fixtures/desired.json`);
      expect(newAjv().validate(answer.body.desiredSchema, spec)).toBe(true);
      expect((await wire.send("POST", "/resources/validate", { ...wire.document(kind, "x"), spec })).body.valid).toBe(
        true,
      );
    }
  });
});
