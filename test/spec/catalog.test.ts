import { findForm } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { canonicalJson, sha256 } from "../../src/forms/json";
import { laneOf } from "../../src/forms/lanes";
import { fromWire, inLane, materialize, toWire } from "../../src/forms/spec";
import { specProblems } from "../../src/forms/validate";
import { describeWithSpec } from "../support/published";

/** Texts on both sides of every grammar's edges. */
const TEXTS = [
  ...["", "a", "A", "a-", "-a", "a.b", "a_b", "$a", "_", "1a", "A_1", "a b", "é", "fetch", "scheduled", "queue"],
  ...["none", "single_page_application", `sha256:${"0".repeat(64)}`, `sha256:${"A".repeat(64)}`, "0".repeat(64)],
  ...[63, 64, 65].flatMap((length) => ["a".repeat(length), "A".repeat(length)]),
];

function admits({ enum: choices, pattern = "", maxLength = Infinity }, text) {
  return choices ? choices.includes(text) : new RegExp(pattern, "u").test(text) && text.length <= maxLength;
}

function expectGrammar(grammar, schema) {
  expect(TEXTS.filter((text) => grammar.pattern.test(text))).toEqual(TEXTS.filter((text) => admits(schema, text)));
}

function expectFields(fields, schema, lane) {
  const carried = Object.entries(fields).filter(([, field]) => inLane(field, lane));
  expect(carried.map(([name]) => name).sort()).toEqual(Object.keys(schema.properties ?? {}).sort());
  for (const [name, field] of carried) {
    expect({ name, default: field.default }).toEqual({ name, default: schema.properties[name].default });
    expectField(field, schema.properties[name], lane);
  }
}

function expectField(field, schema, lane) {
  const checks = {
    reference() {
      expect(schema.properties).toMatchObject({ apiVersion: { const: lane.family }, kind: { const: field.kind } });
      expectGrammar(lane.names, schema.properties.name);
    },
    integer: () => expect(schema).toMatchObject({ type: "integer", minimum: field.min, maximum: field.max }),
    boolean: () => expect(schema.type).toBe("boolean"),
    string: () => expectGrammar(field.grammar, schema),
    hostname: () => expect(schema).toMatchObject({ type: "string", maxLength: 253 }),
    cron: () => expect(schema).toMatchObject({ type: "string", maxLength: 64 }),
    json: () => expect(schema).toMatchObject({ type: "object", maxProperties: 64 }),
    set: () => expectGrammar(field.grammar, schema.items),
    object: () => expectFields(field.fields, schema, lane),
    list() {
      expect([field.min, field.max]).toEqual([schema.minItems ?? 0, schema.maxItems]);
      expect(field.binding).toBe(schema["x-takoform-binding"]);
      expectFields(field.fields, schema.items, lane);
    },
  };
  checks[field.type]();
}

const decode = (form, wire) => fromWire(form, wire, (reference) => reference.name);

describe.each(["v1beta1", "v1alpha3"])("the catalog on %s", (name) => {
  const lane = laneOf(name);

  describeWithSpec("against the published definitions", ({ json, list }) => {
    const candidates = json(name, "forms", "candidate-set.json").forms;

    test("has exactly the published Forms", () => {
      expect(Object.keys(lane.forms).sort()).toEqual(candidates.map(({ kind }) => kind).sort());
    });

    describe.each(candidates)("$kind", ({ kind, path, formRef, resourceType }) => {
      const form = findForm(kind);
      const folder = path.split("/").at(-1);
      const definition = json(name, "forms", folder, "definition.json");
      const { desiredSchema, outputSchema, lifecycleCapabilities, immutableFields = [] } = definition;
      // Only v1beta1 has fixtures. The two lanes differ in nothing but the family that references name.
      const fixture = (file) => json("v1beta1", "forms", folder, "fixtures", file);
      const valid = decode(form, fixture("desired.json"));

      test("has its identity, role and outputs", () => {
        expect(defaultIdentity(form, lane).ref).toEqual(formRef);
        expect(`sha256:${sha256(canonicalJson(definition))}`).toBe(formRef.schemaDigest);
        expect(form.role).toBe(definition.role);
        expect(form.terraformType).toBe(resourceType ?? form.terraformType);
        expect(outputSchema?.required).toEqual(form.assignsAddress ? ["hostname", "url"] : undefined);
      });

      test("has its fields, with their bounds and defaults", () => expectFields(form.fields, desiredSchema, lane));

      test("requires the same fields", () => {
        const without = (member) => Object.fromEntries(Object.entries(valid).filter(([key]) => key !== member));
        const needed = Object.keys(valid).filter((member) => specProblems(form, without(member), { lane }).length > 0);
        expect(needed.sort()).toEqual([...(desiredSchema.required ?? [])].sort());
      });

      test("changes the same fields in place", () => {
        const free = Object.keys(desiredSchema.properties ?? {}).filter((key) => !immutableFields.includes(`/${key}`));
        const mutable = Object.keys(form.fields).filter((key) => form.fields[key].mutable);
        expect(mutable.sort()).toEqual(free.sort());
        expect(lifecycleCapabilities.includes("update")).toBe(mutable.length > 0);
      });

      test("accepts the valid fixture, and writes it back", () => {
        expect(specProblems(form, valid, { lane })).toEqual([]);
        const apiVersion = laneOf("v1beta1").family;
        const written = toWire(form, materialize(form, valid, lane), (reference) => ({ apiVersion, ...reference }));
        expect(written).toMatchObject(fixture("desired.json"));
      });

      const invalid = list("v1beta1", "forms", folder, "fixtures").filter((file) => file.startsWith("negative-"));
      test.each(invalid)("refuses %s", (file) => {
        expect(specProblems(form, decode(form, fixture(file)), { lane })).not.toEqual([]);
      });
    });

    test("has the limits of the manifest schema", () => {
      const { properties, $defs } = json("common", "artifact-manifest.schema.json");
      const { modules, files } = properties;
      expect(lane.artifacts).toMatchObject({
        maxPathBytes: $defs.artifactPath.maxLength,
        maxFileBytes: files.items.properties.size.maximum,
        maxFiles: {
          WorkerBundle: modules.maxItems,
          StaticAssetBundle: files.maxItems,
          MigrationBundle: files.maxItems,
        },
        moduleTypes: modules.items.properties.mediaType.enum,
      });
      for (const path of [...TEXTS, "a/b.js", "a//b", "/a", "a/", ".well-known/a", "a/../b", "a/-b", "_/_"]) {
        expect([path, lane.artifacts.path.pattern.test(path)]).toEqual([path, admits($defs.artifactPath, path)]);
      }
    });
  });
});

test.each(["192.0.2.1", "192.0.2.1."])("a custom domain cannot be the address %s", (hostname) => {
  expect(specProblems(findForm("WorkerCustomDomain"), { worker: "app", hostname }).join()).toContain("IP address");
});
