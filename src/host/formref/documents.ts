import { toWire } from "../../forms/spec";
import { Identity, Spec } from "../../forms/types";
import { isFinished, Operation } from "../core/operations";
import { addressOutput, identityOf, namedSpec, newId, Resource } from "../core/resource";
import { Answer } from "../http/api";
import { answerTo, Refusal } from "../refusal";

const MAX_HOST_REASON = 256;

export function wireSpec({ form, lane }: Identity, spec: Spec): Spec {
  return toWire(form, spec, (target) => ({ apiVersion: lane.family, ...target }));
}

export function envelope(identity: Identity, metadata: object, spec: Spec): object {
  const { lane, form, ref } = identity;
  return { apiVersion: lane.family, kind: form.kind, form: { formRef: ref }, metadata, spec: wireSpec(identity, spec) };
}

export function resourceDocument(resource: Resource): object {
  const { name, space, uid, readiness, hostname } = resource;
  const [generation, revision] = [String(resource.generation), String(resource.revision)];
  const ready = {
    type: "Ready",
    status: readiness.reason === "Available" ? "True" : "False",
    reason: readiness.reason,
    hostReason: readiness.detail?.slice(0, MAX_HOST_REASON),
    lastTransitionTime: new Date(resource.readinessSince).toISOString(),
  };
  return {
    ...envelope(identityOf(resource), { name, space, uid, generation, revision }, namedSpec(resource)),
    status: { observedGeneration: generation, conditions: [ready], outputs: hostname && addressOutput(hostname) },
  };
}

export function etagOf({ revision }: Resource): string {
  return `"${revision}"`;
}

export function resourceAnswer(status: number, resource: Resource): Answer {
  return { status, headers: { ETag: etagOf(resource) }, json: resourceDocument(resource) };
}

export function operationDocument(operation: Operation<{ result?: object }>, isV1: boolean): object {
  const { id, uid, failure, detail } = operation;
  return {
    apiVersion: "operations.takoform.com/v1alpha1",
    kind: "Operation",
    id,
    done: isFinished(operation),
    target: uid && { uid },
    result: detail.result,
    error: failure && {
      code: answerTo(failure.reason, "formref")[1],
      message: failure.message,
      retryable: false,
      requestId: isV1 ? id : undefined,
    },
  };
}

export function errorAnswer({ reason, message }: Refusal): Answer {
  const [status, code] = answerTo(reason, "formref");
  const retryable = reason === "busy" || reason === "unavailable";
  return { status, json: { error: { code, message, requestId: newId("req"), retryable } } };
}
