import { describeForm } from "../../forms/identity";
import { FormRef, Spec } from "../../forms/types";
import { admit, pin, realize, withdraw } from "../core/changes";
import { pendingMigrations } from "../core/migrations";
import { Executor, Operation } from "../core/operations";
import { Address, describe, Draft, namedSpec, newDraft, Resource } from "../core/resource";
import { checkGeneration, checkRemoval, checkUpdate } from "../core/rules";
import { TAG } from "../core/tags";
import { Refusal } from "../refusal";
import { Dialect } from "./dialect";
import { etagOf, resourceDocument } from "./documents";
import { operatorSecrets } from "./secrets";

export interface Target extends Address {
  readonly form: FormRef;
  readonly expectedUid?: string;
  readonly expectedGeneration?: string;
  readonly ifMatch?: string;
}

/** A mutation as it was asked for. A create has no generation fence, and a delete no spec. */
export interface Change extends Target {
  /** References are names, to be resolved when the change commits. */
  readonly spec?: Spec;
  readonly nativeId?: string;
}

export interface Detail {
  readonly change?: Change;
  readonly result?: object;
}

/** The resource that a target names, under its recorded Form only, if it passes every fence. */
export function existing({ core }: Dialect, target: Target): Resource {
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

/** Checks a change's fences, and returns the resource that it changes, unless it is a create. */
export function fenced(dialect: Dialect, change: Change): Resource | undefined {
  const { resources } = dialect.core;
  const isCreate = change.expectedGeneration === undefined;
  if (isCreate && resources.at(change)) throw new Refusal("nameTaken", `${describe(change)} already exists.`);
  const old = isCreate ? undefined : existing(dialect, change);
  if (change.nativeId === undefined) return old;
  const [holder] = resources.tagged(TAG.nativeId(change.nativeId));
  if (holder ? holder === old : old?.nativeId === undefined) return old;
  throw new Refusal("otherNativeId", "A native id belongs to one resource, and a resource has one native id.");
}

export function draftOf(dialect: Dialect, change: Change, spec: Spec): Draft {
  const identity = dialect.identity(change.form);
  const old = fenced(dialect, change);
  if (old && identity.form.role === "revision" && change.nativeId === undefined) {
    throw new Refusal("badSpec", `${describe(old)} is immutable. Create another.`);
  }
  const base = old ?? {
    ...newDraft(identity, change.space, change.name),
    secrets: operatorSecrets(dialect.core.settings, spec),
  };
  const changed = old !== undefined && checkUpdate(old, namedSpec(old), spec);
  const draft = { ...base, generation: base.generation + Number(changed), nativeId: change.nativeId ?? base.nativeId };
  return pin(draft, spec, (name, kind) => dialect.core.resources.at({ ...base, kind, name }));
}

/** Makes a change now. `record` runs in its transaction. */
export function commit<T>(dialect: Dialect, change: Change, record: (resource: Resource) => T): Promise<T> {
  const old = fenced(dialect, change);
  const check = () => void fenced(dialect, { ...change, expectedUid: old?.uid });
  return change.spec
    ? realize(dialect.core, draftOf(dialect, change, change.spec), { check, record })
    : withdraw(dialect.core, existing(dialect, change), { check, record });
}

/** Checks a change and queues it, bound to the incarnation that it was checked against. */
export async function accept<T>(
  dialect: Dialect,
  change: Change,
  record: (queued: Operation<Detail>) => T,
): Promise<T> {
  const { core } = dialect;
  const uid = fenced(dialect, change)?.uid;
  if (change.spec) {
    const draft = await admit(core, draftOf(dialect, change, change.spec));
    // Called for its check: it throws if the migrations do not continue the database's history.
    await pendingMigrations(core.runtime, core.artifacts, draft);
  } else {
    checkRemoval(core.resources, existing(dialect, change));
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

export function executorOf(dialect: Dialect): Executor<Detail> {
  return {
    async execute(operation) {
      await commit(dialect, operation.detail.change as Change, (resource) => {
        const result = operation.action === "delete" ? { deleted: true } : { resource: resourceDocument(resource) };
        dialect.core.operations.update(operation, { status: "succeeded", uid: resource.uid, detail: { result } });
      });
    },
  };
}
