import { canonicalJson, isRecord } from "./json";
import { Field, Fields, Form, Identity, Lane, Spec } from "./types";

export interface Reference {
  readonly kind: string;
  readonly name: string;
}

const STANDARDS = "standards.takoform.com/v1";

export function inLane(field: Field, lane: Lane): boolean {
  return field.lanes?.includes(lane.name) ?? true;
}

/**
 * Maps every field of a spec, nested fields first. `change` is also called for absent fields, and drops a field by
 * returning undefined. Unknown members and values of the wrong shape pass through, for validation to report.
 */
export function mapSpec(fields: Fields, spec: Spec, change: (field: Field, value: unknown) => unknown): Spec {
  const result = { ...spec };
  for (const [name, field] of Object.entries(fields)) {
    const inner = (value: unknown) =>
      "fields" in field && isRecord(value) ? mapSpec(field.fields, value, change) : value;
    const value = spec[name];
    result[name] = change(field, field.type === "list" && Array.isArray(value) ? value.map(inner) : inner(value));
    if (result[name] === undefined) delete result[name];
  }
  return result;
}

/** A spec as a Host stores it: with the lane's defaults, and hostnames in canonical form. */
export function materialize(form: Form, spec: Spec, lane: Lane): Spec {
  return mapSpec(form.fields, spec, (field, value) => {
    if (field.byVersion && sameValue(field, value, undefined)) return undefined;
    if (inLane(field, lane)) return canonicalValue(field, value);
    return sameValue(field, value, undefined) || field.default === undefined ? undefined : value;
  });
}

/**
 * Lower-cases a hostname and drops a final dot. A WorkerApp's domain ids derive from the result, so it must not change.
 */
export function canonicalHostname(hostname: string): string {
  return hostname.replace(/[A-Z]/g, (letter) => letter.toLowerCase()).replace(/(?<!\.)\.$/, "");
}

function canonicalValue(field: Field, value: unknown): unknown {
  if (field.type === "hostname" && typeof value === "string") return canonicalHostname(value);
  return value === undefined ? field.default : value;
}

/** Whether two values of a field mean the same, whatever their defaults, order or spelling. */
export function sameValue(field: Field, a: unknown, b: unknown): boolean {
  const meaning = (value: unknown) =>
    canonicalJson(
      mapSpec({ value: field }, { value }, (each, written) => {
        const canonical = canonicalValue(each, written);
        return each.type !== "json" && Array.isArray(canonical) ? canonical.map(canonicalJson).sort() : canonical;
      }),
    );
  return a === b || meaning(a) === meaning(b);
}

/** The names of the fields in which two specs differ in meaning. */
export function changedFields(form: Form, a: Spec, b: Spec): string[] {
  return Object.keys(form.fields).filter((name) => !sameValue(form.fields[name], a[name], b[name]));
}

/** Every reference in a spec, as it is written there. */
export function referenceValues(form: Form, spec: Spec): { kind: string; value: unknown }[] {
  const found: { kind: string; value: unknown }[] = [];
  mapSpec(form.fields, spec, (field, value) => {
    if (field.type === "reference" && value !== undefined) found.push({ kind: field.kind, value });
    return value;
  });
  return found;
}

export function references(form: Form, spec: Spec): Reference[] {
  return referenceValues(form, spec).map(({ kind, value }) => ({ kind, name: value as string }));
}

/** Converts a spec to a wire's format. `encode` writes each reference as that wire expects it. */
export function toWire(form: Form, spec: Spec, encode: (reference: Reference) => unknown): Spec {
  return mapSpec(form.fields, spec, (field, value) => {
    if (value === undefined) return undefined;
    if (field.type === "reference") return encode({ kind: field.kind, name: value as string });
    return field.type === "service" ? { apiVersion: STANDARDS, protocol: value } : value;
  });
}

/** The reverse of `toWire`. `decode` returns the name of a reference's target. */
export function fromWire(form: Form, spec: Spec, decode: (value: unknown, kind: string) => unknown): Spec {
  return mapSpec(form.fields, spec, (field, value) => {
    if (value === undefined) return undefined;
    if (field.type === "reference") return decode(value, field.kind);
    if (field.type !== "service") return value;
    return isRecord(value) && value.apiVersion === STANDARDS ? value.protocol : { service: value };
  });
}

/** The workers that must have a deployment, serving the given handler, for as long as this resource lives. */
export function deploymentsNeeded(form: Form, spec: Spec): { worker: string; handler: string }[] {
  if (form.needsHandler) return [{ worker: spec.worker as string, handler: form.needsHandler }];
  const services = (spec.serviceBindings ?? []) as { resource: string }[];
  return services.map(({ resource }) => ({ worker: resource, handler: "fetch" }));
}

/** The reference field, if any, whose target may have only one resource of this Form. */
export function exclusiveReference(form: Form, lane?: Lane): string | undefined {
  return form.appliesMigrations && lane?.oneMigrationApplication ? "database" : form.onePer;
}

/** The fields that a spec uses and that this version of its Form lacks. */
export function missingFields({ form, extraFields = [] }: Identity, spec: Spec): string[] {
  const used = (name: string) => spec[name] !== undefined && !(Array.isArray(spec[name]) && spec[name].length === 0);
  return Object.keys(form.fields).filter(
    (name) => form.fields[name].byVersion && !extraFields.includes(name) && used(name),
  );
}
