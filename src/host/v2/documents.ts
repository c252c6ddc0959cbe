import { STATUS_CODES } from "node:http";
import { Operation } from "../core/operations";
import { addressOutput, hostnameOf, Progress, Resource } from "../core/resource";
import { Answer } from "../http/api";
import { answerTo, Refusal } from "../refusal";
import { retainedUntil, Settings } from "../settings";
import { OperationDetail } from "./changes";
import { Lookups, observedOf } from "./observed";
import { wireSpec } from "./spec";

function timestamp(time: number): string {
  return new Date(time).toISOString();
}

export function resourceDocument(lookups: Lookups & { readonly settings: Settings }, resource: Resource): object {
  const { uid, form, space, name, offering, generation } = resource;
  const { phase, observedGeneration, observedAt, observed, lastOperation } = resource.progress as Progress;
  const stale = lookups.settings.staleObserved ? observed : undefined;
  const hostname = hostnameOf(resource);
  return {
    uid,
    form,
    space,
    name,
    offering,
    generation,
    observedGeneration,
    observedAt: observedAt === undefined ? null : timestamp(observedAt),
    phase,
    spec: wireSpec(resource),
    observed: observedAt === undefined ? {} : (stale ?? observedOf(lookups, resource)),
    output: hostname ? addressOutput(hostname) : {},
    lastOperation,
  };
}

export function operationDocument(settings: Settings, operation: Operation<OperationDetail>): object {
  const { id, uid, action, status, failure, detail } = operation;
  const unconfirmed = status === "queued" ? operation.unconfirmed : undefined;
  return {
    id,
    resourceUid: uid,
    action,
    generation: detail.generation,
    status: unconfirmed ? "reconciling" : status,
    effect: unconfirmed ? "unknown" : status === "succeeded" ? "complete" : failure?.partial ? "partial" : "none",
    createdAt: timestamp(operation.createdAt),
    updatedAt: timestamp(operation.updatedAt),
    retainUntil: timestamp(retainedUntil(settings, operation.updatedAt)),
    error: failure ? errorOf(failure) : unconfirmed,
    inputRequired: status === "waiting_input" ? { names: detail.inputNames, reason: "unavailable" } : undefined,
  };
}

function errorOf({ reason, message }: NonNullable<Operation["failure"]>): object {
  return { code: reason === "unavailable" ? "backend_unavailable" : answerTo(reason, "v2")[1], message };
}

export function problemAnswer({ reason, message }: Refusal): Answer {
  const [status, code] = answerTo(reason, "v2");
  return {
    status,
    headers: { "Content-Type": "application/problem+json" },
    json: { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message },
  };
}
