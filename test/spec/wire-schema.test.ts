import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { contentDigest } from "../../src/forms/artifact";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { sha256 } from "../../src/forms/json";
import { laneOf } from "../../src/forms/lanes";
import { fromWire } from "../../src/forms/spec";
import { newAjv, schemasOf } from "../host/schemas";
import { describeWithSpec } from "../support/published";
import { discover, failure, resourceDocument, REVIEW } from "./formref";
import { ok, startScript } from "./script";

describe.each(["v1beta1", "v1alpha3"])("the client on %s", (name) => {
  const lane = laneOf(name);

  describeWithSpec("against the published operation table and schemas", ({ json }) => {
    const { operations, errorEnvelope } = json(name, "operations.json");
    const departures = schemasOf(name);
    const operation = (called) => operations.find((each) => each.name === called);
    const [formGroup, formVersion] = lane.family.split("/");
    let host, wire;

    /** Scripts an operation of the table. Returns a function that holds the last such request against the table. */
    function script(called, { query = "", ...parameters }, ...answers) {
      const { method, path, requestSchema, idempotencyKey, exactFormQuery } = operation(called);
      const target = path.replace(/\{(\w+)\}/g, (_, key) => ({ formGroup, formVersion, ...parameters })[key]);
      const sent = host.on(method, `${target}?${exactFormQuery ? query : ""}`, ...answers);
      return () => {
        const request = sent().at(-1);
        expect("idempotency-key" in request.headers).toBe(idempotencyKey);
        if (requestSchema) expect(departures(requestSchema.split("/").at(-1), request.body)).toEqual([]);
        return request;
      };
    }

    function place(kind) {
      const identity = defaultIdentity(formOf(kind), lane);
      const { apiVersion: group, ...rest } = identity.ref;
      const query = new URLSearchParams({ space: "prod", group, ...rest });
      return { address: { identity, space: "prod", name: "it" }, at: { kind, name: "it", query } };
    }

    beforeEach(async () => {
      host = await startScript(name);
      discover(host, name);
      wire = host.client.wire(lane);
    });

    afterEach(async () => {
      await host.close();
      expect(host.unscripted).toEqual([]);
    });

    test.each(json(name, "forms", "candidate-set.json").forms)("creates and deletes a $kind", async (candidate) => {
      const folder = candidate.path.split("/").at(-1);
      const { address, at } = place(candidate.kind);
      const desired = json("v1beta1", "forms", folder, "fixtures", "desired.json");
      const spec = fromWire(address.identity.form, desired, (reference) => reference.name);
      const document = resourceDocument(candidate.formRef, "it", desired);
      expect(departures("resourceResponse", document)).toEqual([]);
      const prepared = script("prepare", {}, REVIEW);
      const applied = script("apply", at, { status: 201, json: document });
      script("read", at, ok(document));
      const deleted = script("delete", at, { status: 204 });

      const request = await wire.prepareCreate({ ...address, spec }, host.call);
      const { resource } = await wire.create(address, request, host.call);
      expect(await wire.delete(resource, host.call)).toEqual({ state: "done" });

      const { desiredSchema } = json(name, "forms", folder, "definition.json");
      const ajv = newAjv();
      ajv.validate(desiredSchema, prepared().body.spec);
      expect(ajv.errors).toBeNull();
      expect(applied()).toMatchObject({ headers: { "if-none-match": "*" }, body: prepared().body });
      expect(deleted().headers).toMatchObject({ "takoform-expected-generation": "1", "if-match": '"1"' });
    });

    test("updates under the generation and the uid", async () => {
      const { address, at } = place("AtLeastOnceQueue");
      const spec = { messageRetentionSeconds: 60 };
      const prepared = script("prepare", {}, REVIEW);
      const applied = script("apply", at, ok(resourceDocument(address.identity.ref, "it", spec, { generation: "8" })));

      await wire.update({ ...address, uid: "uid_1", generation: "7" }, spec, host.call);

      const headers = { "takoform-expected-generation": "7" };
      expect(prepared()).toMatchObject({ headers });
      expect(applied()).toMatchObject({ headers, body: { expectedUid: "uid_1" } });
    });

    test.each([
      ["WorkerBundle", "application/javascript+module", "file"],
      ["StaticAssetBundle", "text/html", undefined],
      ["MigrationBundle", "application/sql", undefined],
    ])("uploads a %s", async (kind, mediaType, mainModule) => {
      const folder = mkdtempSync(join(tmpdir(), "takoform-spec-"));
      const file = { path: "file", mediaType, size: 2, digest: `sha256:${sha256("hi")}`, source: join(folder, "file") };
      writeFileSync(file.source, "hi");
      const artifact = { kind, mainModule, files: [file] };
      const at = { uploadId: "up_1", sha256: file.digest };
      const started = script("artifact-upload-start", at, ok({ uploadId: "up_1", missingBlobs: [file.digest] }));
      const sent = script("artifact-blob-upload", at, { status: 201 });
      const committed = script("artifact-commit", at, ok({ manifestDigest: contentDigest(artifact) }));

      await wire
        .locate(artifact)
        .upload(host.call)
        .finally(() => rmSync(folder, { recursive: true }));

      expect(started().body.manifest.kind).toBe(kind);
      expect([sent().raw, committed().raw]).toEqual(["hi", ""]);
    });

    test.each(Object.entries(errorEnvelope.httpStatusByCode))(
      "retries %s only if the table does",
      async (code, status) => {
        const { address, at } = place("ModuleWorker");
        const created = { status: 201, json: resourceDocument(address.identity.ref, "it", {}) };
        script("apply", at, failure(status, code, true), created);

        const outcome = await wire.create(address, { key: "key", body: "{}" }, host.call).catch((error) => error);

        const retried = errorEnvelope.automaticallyRetryable.includes(code);
        expect(outcome).toMatchObject(retried ? { state: "done" } : { facts: { code, status } });
      },
    );
  });
});
