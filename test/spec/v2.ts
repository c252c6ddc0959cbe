import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { ok, startScript } from "./script";

export const BASE = "/apis/forms.takoform.com/v2";

const NOON = "2026-10-04T12:00:00Z";

/** A scripted v2 Host that has answered discovery. */
export async function startV2({ base = BASE, replayWindowSeconds = 86400, ...capabilities } = {}) {
  const host = await startScript("v2");
  const discovery = {
    api: "forms.takoform.com/v2",
    baseUrl: host.origin + base,
    documentation: "https://host.example/docs",
    authentication: { schemes: ["Bearer"], documentation: "https://host.example/docs/auth" },
    capabilities: { offerings: false, previews: false, privateInputs: false, ...capabilities },
    limits: { maxRequestBytes: 1048576, maxPageSize: 100, replayWindowSeconds },
  };
  host.on("GET", "/.well-known/takoform/v2", ok(discovery));
  return { ...host, wire: host.client.wire(laneOf("v2")) };
}

export function addressOf(kind, name) {
  return { identity: defaultIdentity(formOf(kind), laneOf("v2")), space: "default", name };
}

export function operation(action, status, rest) {
  const effect = { succeeded: "complete", reconciling: "unknown", failed: "partial" }[status] ?? "none";
  const times = { createdAt: NOON, updatedAt: NOON, retainUntil: "2026-10-05T12:00:00Z" };
  return { id: `op_${action}`, resourceUid: "r_1", action, generation: 1, status, effect, ...times, ...rest };
}

export const accepted = (action) => ({ status: 202, json: operation(action, "queued") });

export function resource({ identity, space, name }, rest) {
  const state = { generation: 1, observedGeneration: 1, observedAt: NOON, phase: "idle", lastOperation: "op_create" };
  return { uid: "r_1", form: identity.url, space, name, ...state, spec: {}, observed: {}, output: {}, ...rest };
}

export const page = (items, nextCursor = null) => ok({ items, nextCursor });

export function problem(status, code, rest) {
  const json = { type: "about:blank", title: "No", status, code, ...rest };
  return { status, json, headers: { "content-type": "application/problem+json" } };
}
