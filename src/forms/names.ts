import { hexOf } from "./artifact";
import { STRICT_DNS_NAME } from "./grammars";
import { canonicalJson, escapeJson, sha256 } from "./json";
import { laneOf } from "./lanes";
import { materialize, toWire } from "./spec";
import { Form, Spec } from "./types";

/** Turns any text into a name that every lane accepts. Different texts give different names. */
export function fitName(text: string): string {
  if (STRICT_DNS_NAME.pattern.test(text)) return text;
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const readable = words
    .join("-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 54)
    .replace(/-$/, "");
  return `${readable || "r"}-${sha256(text).slice(0, 8)}`;
}

/**
 * The name of an immutable revision, from its content and its owner. On every lane, the name is derived as the Go
 * provider derives it. `labels` are the version labels of the revision's secrets.
 */
export function revisionName(form: Form, spec: Spec, owner: string, labels?: object): string {
  return `${form.slug.replace(/^worker-/, "")}-${contentHash(form, spec, labels).slice(0, 12)}-${sha256(owner).slice(0, 12)}`;
}

function contentHash(form: Form, spec: Spec, labels?: object): string {
  if (form.artifact)
    return spec.manifestDigest ? hexOf(spec.manifestDigest as string) : (spec.artifact as { sha256: string }).sha256;
  const lane = laneOf("v1beta1");
  const sorted = Object.entries(materialize(form, spec, lane)).map(([member, value]) => [
    member,
    form.fields[member].type === "set" ? [...(value as string[])].sort() : value,
  ]);
  const wire = toWire(form, Object.fromEntries(sorted), (reference) => ({ apiVersion: lane.family, ...reference }));
  // Go's JSON encoder escapes these five characters.
  return sha256(escapeJson(canonicalJson({ ...wire, labels }), /[<>&\u2028\u2029]/g));
}
