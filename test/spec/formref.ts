import { ok } from "./script";

const FEATURES = [
  "service_forms",
  "exact_form_ref",
  "optimistic_concurrency",
  "idempotent_lifecycle",
  "operations",
  "artifact_upload",
  "support_profiles",
];

export const PREPARE_DIGEST = `sha256:${"a".repeat(64)}`;

export const REVIEW = ok({ review: { prepareDigest: PREPARE_DIGEST, specDigest: `sha256:${"b".repeat(64)}` } });

/** Scripts a FormRef lane's discovery, and returns the path of its API. */
export function discover(host, lane) {
  const base = `/apis/forms.takoform.com/${lane}`;
  const document = {
    api_versions: [`forms.takoform.com/${lane}`],
    features: Object.fromEntries(FEATURES.map((feature) => [feature, true])),
    endpoints: { api: host.origin + base },
  };
  host.on("GET", `/.well-known/takoform/${lane}`, ok(document));
  return base;
}

export function resourceDocument(formRef, name, spec, { generation = "1", revision = "1", ...status } = {}) {
  return {
    apiVersion: formRef.apiVersion,
    kind: formRef.kind,
    form: { formRef },
    metadata: { name, space: "prod", uid: "uid_1", generation, revision },
    spec,
    status: { observedGeneration: generation, conditions: [readiness("True", "Available")], ...status },
  };
}

export function readiness(status, reason) {
  return { type: "Ready", status, reason, lastTransitionTime: "2026-10-04T12:00:00Z" };
}

export function failure(status, code, retryable = false) {
  return { status, json: { error: { code, message: "No.", requestId: "req_1", retryable } } };
}
