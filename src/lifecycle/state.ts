import { Address, Fence, Resource } from "../client/types";
import { attributeName, fromAttributes, toAttributes } from "../forms/attributes";
import { exactIdentity } from "../forms/identity";
import { asciiJson } from "../forms/json";
import { changedFields } from "../forms/spec";
import { Form, FormRef, Identity, Spec } from "../forms/types";
import { checkOutputs } from "./outputs";
import { resourceSchema, SCHEMA_VERSION } from "./schema";
import { fill, isUnknown, pick, State, text } from "./values";

export function specOf(form: Form, state: State): Spec {
  return fromAttributes(form.fields, state);
}

/** Where a resource in state lives: under the identity that state records, never the default one. */
export function addressOf(form: Form, state: State): Address {
  const ref = {
    apiVersion: state.form_api_version,
    kind: state.form_kind,
    definitionVersion: state.form_definition_version,
    schemaDigest: state.form_schema_digest,
  };
  const identity = exactIdentity(form, text(state.form_url) ?? (ref as FormRef));
  return { identity, space: state.space as string, name: state.name as string, uid: text(state.uid) };
}

/** Nothing for a resource that has not been seen to exist. */
export function fenceOf(form: Form, state: State): Fence | undefined {
  const [uid, generation] = [text(state.uid), text(state.generation)];
  return uid && generation ? { ...addressOf(form, state), uid, generation } : undefined;
}

/** Gives stored state every attribute of today's schema. */
export function upgradeState(form: Form, version: number, stored: State): State {
  if (version > SCHEMA_VERSION) {
    throw new Error(
      `Its state has schema version ${version}, and this release reads ${SCHEMA_VERSION}. Upgrade cdktf-takoform.`,
    );
  }
  const defaults = toAttributes(form.fields, {});
  return Object.fromEntries(
    Object.keys(resourceSchema(form)).map((name) => [name, stored[name] ?? defaults[name] ?? null]),
  );
}

/** The state after an apply: what was planned, and the Host's answer wherever the plan could not know. */
export function appliedState(planned: State, resource: Resource): State {
  return resolve(planned, reported(resource));
}

/** The state of a resource whose Operation is still running. */
export function pendingState(planned: State, address: Address, operation: string): State {
  return resolve(planned, { ...addressed(address), ready: false, pending_operation_id: operation });
}

/** The state after a read. A value keeps its spelling for as long as the Host's means the same. */
export function refreshedState(prior: State, resource: Resource): State {
  const { form } = resource.identity;
  const differing = changedFields(form, specOf(form, prior), resource.spec);
  const kept = Object.entries(form.fields)
    .filter(([member, field]) => !differing.includes(member) || (field.lanes && resource.spec[member] === undefined))
    .map(([member, field]) => attributeName(member, field));
  return { ...prior, ...reported(resource), ...pick(prior, kept), offering: resource.offering ?? prior.offering };
}

export function importedState(resource: Resource): State {
  return upgradeState(resource.identity.form, SCHEMA_VERSION, reported(resource));
}

function resolve(planned: State, known: State): State {
  return Object.fromEntries(
    Object.entries(planned).map(([name, value]) => [name, isUnknown(value) ? (known[name] ?? null) : value]),
  );
}

function addressed({ identity, space, name, uid }: Address): State {
  return { ...identityAttributes(identity), space, name, uid: uid ?? null };
}

function identityAttributes({ form, lane, version, ref, url }: Identity): State {
  return {
    form_api_version: ref?.apiVersion ?? `forms.takoform.com/${lane.name}`,
    form_kind: form.kind,
    form_definition_version: version,
    form_schema_digest: ref?.schemaDigest ?? null,
    form_url: url ?? null,
  };
}

function reported(resource: Resource): State {
  const { identity, outputs, failure, pendingOperation } = resource;
  const unfinished = (failure ?? pendingOperation) !== undefined && Object.keys(outputs).length === 0;
  if (!unfinished) checkOutputs(identity.form, outputs);
  return {
    ...toAttributes(identity.form.fields, resource.spec),
    ...addressed(resource),
    ...(identity.form.assignsAddress && pick(outputs, ["hostname", "url"])),
    offering: resource.offering ?? null,
    generation: resource.generation,
    revision: resource.revision ?? null,
    ready: resource.ready,
    conditions: resource.conditions.map((condition) => ({
      type: condition.type,
      status: condition.status,
      reason: condition.reason,
      host_reason: condition.hostReason ?? null,
      message: condition.message ?? null,
      observed_generation: condition.observedGeneration,
      last_transition_time: condition.lastTransitionTime,
    })),
    outputs_json: asciiJson(outputs),
    form_package_digest: resource.packageDigest ?? null,
    relation_drift_reason: resource.drift?.reason ?? null,
    failure_reason: failure ?? null,
    pending_operation_id: pendingOperation ?? null,
  };
}

/** The state of a resource that the next apply must create, and that stays in state for the sake of its history. */
export function absent(state: State): State {
  return {
    ...state,
    ...fill(["uid", "generation", "pending_operation_id", "relation_drift_reason", "failure_reason"], null),
    ready: false,
  };
}
