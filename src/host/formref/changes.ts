import { describeForm } from "../../forms/identity";
import { FormRef, Spec } from "../../forms/types";
import { validateDraft, resolveReferences, applyDraft, deleteResource } from "../core/changes";
import { pendingMigrations } from "../core/migrations";
import { Executor, Operation } from "../core/operations";
import { Address, describe, Draft, namedSpec, newDraft, Resource } from "../core/resource";
import { checkGeneration, checkRemoval, checkUpdate } from "../core/rules";
import { TAG } from "../core/tags";
import { Refusal } from "../refusal";
import { LaneContext } from "./lane-context";
import { etagOf, resourceDocument } from "./documents";
import { operatorSecrets } from "./secrets";

export interface Target extends Address {
  readonly form: FormRef;
  readonly expectedUid?: string;
  readonly expectedGeneration?: string;
  readonly ifMatch?: string;
}

/** A requested create, update or delete. A create has no `expectedGeneration`, and a delete has no `spec`. */
export interface Change extends Target {
  /** References are names, to be resolved when the change commits. */
  readonly spec?: Spec;
  readonly nativeId?: string;
}

export interface OperationDetail {
  readonly change?: Change;
  readonly result?: object;
}

/** The resource that a target names. Throws unless it has the target's exact Form, uid, generation and revision. */
export function requireResource({ core }: LaneContext, target: Target): Resource {
  const resource = core.resources.at(target);
  if (!resource || describeForm(resource.form) !== describeForm(target.form)) {
    throw new Refusal("noResource", `There is no ${describe(target)} in space "${target.space}".`);
  }
  if ((target.expectedUid ?? resource.uid) !== resource.uid) {
    throw new Refusal("otherUid", `${describe(target)} is now ${resource.uid}, not ${target.expectedUid}.`);
  }
  if (target.expectedGeneration !== undefined) checkGeneration(resource, target.expectedGeneration);
  if ((target.ifMatch ?? etagOf(resource)) !== etagOf(resource)) {
    throw new Refusal("staleRevision", `${describe(target)} is at revision ${resource.revision}.`);
  }
  return resource;
}

/**
 * Checks a change's fences (its preconditions), and returns the resource that it changes, or undefined for a create.
 */
export function checkFences(context: LaneContext, change: Change): Resource | undefined {
  const { resources } = context.core;
  const isCreate = change.expectedGeneration === undefined;
  if (isCreate && resources.at(change)) throw new Refusal("nameTaken", `${describe(change)} already exists.`);
  const old = isCreate ? undefined : requireResource(context, change);
  if (change.nativeId === undefined) return old;
  const [holder] = resources.tagged(TAG.nativeId(change.nativeId));
  if (holder ? holder === old : old?.nativeId === undefined) return old;
  throw new Refusal("otherNativeId", "A native id belongs to one resource, and a resource has one native id.");
}

export function draftOf(context: LaneContext, change: Change, spec: Spec): Draft {
  const identity = context.identity(change.form);
  const old = checkFences(context, change);
  if (old && identity.form.role === "revision" && change.nativeId === undefined) {
    throw new Refusal("badSpec", `${describe(old)} is immutable. Create another.`);
  }
  const base = old ?? {
    ...newDraft(identity, change.space, change.name),
    secrets: operatorSecrets(context.core.settings, spec),
  };
  const changed = old !== undefined && checkUpdate(old, namedSpec(old), spec);
  const draft = { ...base, generation: base.generation + Number(changed), nativeId: change.nativeId ?? base.nativeId };
  return resolveReferences(draft, spec, (name, kind) => context.core.resources.at({ ...base, kind, name }));
}

/** Applies a change at once. `record` runs in the transaction that stores the change. */
export function commit<T>(context: LaneContext, change: Change, record: (resource: Resource) => T): Promise<T> {
  const old = checkFences(context, change);
  const check = () => void checkFences(context, { ...change, expectedUid: old?.uid });
  return change.spec
    ? applyDraft(context.core, draftOf(context, change, change.spec), { check, record })
    : deleteResource(context.core, requireResource(context, change), { check, record });
}

/** Checks a change and queues it as an Operation. The Operation fails if the resource has another uid by then. */
export async function accept<T>(
  context: LaneContext,
  change: Change,
  record: (queued: Operation<OperationDetail>) => T,
): Promise<T> {
  const { core } = context;
  const uid = checkFences(context, change)?.uid;
  if (change.spec) {
    const draft = await validateDraft(core, draftOf(context, change, change.spec));
    // Called for its check: it throws if the migrations do not continue the database's history.
    await pendingMigrations(core.runtime, core.artifacts, draft);
  } else {
    checkRemoval(core.resources, requireResource(context, change));
  }

  const action = !change.spec ? "delete" : uid ? "update" : "create";
  const detail = { change: { ...change, expectedUid: uid } };
  const [id, result] = core.store.transaction(() => {
    const operation = core.operations.accept({ lane: change.lane, kind: change.kind, action, uid, detail });
    return [operation.id, record(operation)] as const;
  });
  void core.operations.schedule(id);
  return result;
}

export function executorOf(context: LaneContext): Executor<OperationDetail> {
  return {
    async execute(operation) {
      await commit(context, operation.detail.change as Change, (resource) => {
        const result = operation.action === "delete" ? { deleted: true } : { resource: resourceDocument(resource) };
        context.core.operations.update(operation, { status: "succeeded", uid: resource.uid, detail: { result } });
      });
    },
  };
}
