import { ProtocolError } from "../client/errors";
import { Address, Fence, Resource } from "../client/types";
import { attributeName, fromAttributes, toAttributes } from "../forms/attributes";
import { formOf } from "../forms/catalog";
import { ASSIGNED_HOSTNAME, grammarProblem, show } from "../forms/grammars";
import { defaultIdentity, exactIdentity } from "../forms/identity";
import { asciiJson } from "../forms/json";
import { changedFields, references } from "../forms/spec";
import { Form, FormRef, Identity, Spec } from "../forms/types";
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

/** The addresses that a resource's spec refers to, which are in its own space and on its own lane. */
export function targetsOf(
  { identity: { form, lane }, space }: Pick<Address, "identity" | "space">,
  spec: Spec,
): Address[] {
  return references(form, spec).flatMap(({ kind, name }) => {
    const identity = defaultIdentity(formOf(kind), lane);
    return identity ? [{ identity, space, name }] : [];
  });
}

export function nameKey(kind: string, space: unknown, name: unknown): string {
  return `${kind}/${String(space)}/${String(name)}`;
}

/** A store's key in `store_uids`. */
export function storeKey({ identity, name }: Address): string {
  return `${identity.form.kind} ${name}`;
}

/** An earlier revision of the same construct that may still be on the Host: see apply/retired.ts. */
export type Retired = Pick<Fence, "name" | "uid" | "generation"> & {
  /** The Operation that is deleting it. */
  readonly deleting: string | null;
};

export function retiredOf({ retired }: State): Retired[] {
  return Array.isArray(retired) ? (retired as Retired[]) : [];
}

/** A revision's plan, with the retired revisions that it will have: those that it had and, if it gets a successor, itself. */
export function carryRetired(prior: State, planned: State): State {
  const { name, uid, generation } = prior;
  // A create that has not been seen to finish is at its first generation.
  const retiring =
    uid && name !== planned.name ? [{ name, uid, generation: generation ?? "1", deleting: null } as Retired] : [];
  return withRetired(planned, [...retiredOf(prior), ...retiring]);
}

export function withRetired(state: State, retired: readonly Retired[]): State {
  return "retired" in state ? { ...state, retired: retired.length > 0 ? retired : null } : state;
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
  // A Host may fill in defaults that we cannot know, so a FormResource has changed only if its generation has.
  const same = form.opaque && resource.generation === (prior.generation ?? "1");
  const differing = same ? [] : changedFields(form, specOf(form, prior), resource.spec);
  const kept = Object.entries(form.fields)
    .filter(([member, field]) => !differing.includes(member) || (field.lanes && resource.spec[member] === undefined))
    .map(([member, field]) => attributeName(member, field));
  return { ...prior, ...reported(resource), ...pick(prior, kept), offering: resource.offering ?? prior.offering };
}

export function importedState(resource: Resource): State {
  return upgradeState(resource.identity.form, SCHEMA_VERSION, reported(resource));
}

/** Replaces a plan's unknown values. A store that the Host did not have, and so has no uid, gets null. */
export function resolve(planned: State, known: State): State {
  const settle = (name: string, value: unknown) =>
    isUnknown(value) ? (known[name] ?? null) : name === "store_uids" && value ? resolve(value as State, {}) : value;
  return Object.fromEntries(Object.entries(planned).map(([name, value]) => [name, settle(name, value)]));
}

function addressed({ identity, space, name, uid }: Address): State {
  return { ...identityAttributes(identity), space, name, uid: uid ?? null };
}

export function identityAttributes({ form, lane, version, ref, url }: Identity): State {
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
  if (!unfinished && identity.form.assignsAddress) checkAddress(outputs);
  return {
    ...toAttributes(identity.form.fields, resource.spec),
    ...addressed(resource),
    ...(identity.form.assignsAddress && pick(outputs, ["hostname", "url"])),
    ...(identity.form.opaque && { observed_json: asciiJson(resource.observed) }),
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

/** Refuses an assigned address that is not in the one form that the protocol allows. */
function checkAddress({ hostname, url }: Resource["outputs"]): void {
  const problem = grammarProblem("the output hostname", hostname, ASSIGNED_HOSTNAME);
  if (problem) throw new ProtocolError(problem);
  if (url === `https://${hostname as string}/`) return;
  throw new ProtocolError(
    `the output url is ${show(url)}. It must be https://, the hostname ${show(hostname)}, and /.`,
  );
}

/** The state of a resource that the next apply must create, and that stays in state for the sake of its history. */
export function absent(state: State): State {
  return {
    ...state,
    ...fill(["uid", "generation", "pending_operation_id", "relation_drift_reason", "failure_reason"], null),
    ready: false,
  };
}
