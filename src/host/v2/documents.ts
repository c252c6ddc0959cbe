import { STATUS_CODES } from "node:http";
import { formOf } from "../../forms/catalog";
import { toWire } from "../../forms/spec";
import { Operation } from "../core/operations";
import { addressOutput, hostnameOf, Progress, Resource } from "../core/resource";
import { Answer } from "../http/api";
import { answerTo, Refusal } from "../refusal";
import { retainedUntil, Settings } from "../settings";
import { OperationDetail } from "./changes";
import { Lookups, observedOf } from "./observed";

function timestamp(time: number): string {
  return new Date(time).toISOString();
}

export function resourceDocument(lookups: Lookups, resource: Resource): object {
  const { uid, form, space, name, offering, generation } = resource;
  const { phase, observedGeneration, observedAt, lastOperation } = resource.progress as Progress;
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
    spec: toWire(formOf(resource.kind), resource.spec, (target) => ({ resourceUid: target.name })),
    observed: observedAt === undefined ? {} : observedOf(lookups, resource),
    output: hostname ? addressOutput(hostname) : {},
    lastOperation,
  };
}

export function operationDocument(settings: Settings, operation: Operation<OperationDetail>): object {
  const { id, uid, action, status, failure, detail } = operation;
  return {
    id,
    resourceUid: uid,
    action,
    generation: detail.generation,
    status,
    effect: status === "succeeded" ? "complete" : failure?.partial ? "partial" : "none",
    createdAt: timestamp(operation.createdAt),
    updatedAt: timestamp(operation.updatedAt),
    retainUntil: timestamp(retainedUntil(settings, operation.updatedAt)),
    error: failure && {
      code: failure.reason === "unavailable" ? "backend_unavailable" : answerTo(failure.reason, "v2")[1],
      message: failure.message,
    },
    inputRequired: status === "waiting_input" ? { names: detail.inputNames, reason: "unavailable" } : undefined,
  };
}

export function problemAnswer({ reason, message }: Refusal): Answer {
  const [status, code] = answerTo(reason, "v2");
  return {
    status,
    headers: { "Content-Type": "application/problem+json" },
    json: { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message },
  };
}
