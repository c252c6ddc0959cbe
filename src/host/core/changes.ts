import { fromWire, inLane, materialize } from "../../forms/spec";
import { Identity, Spec } from "../../forms/types";
import { specProblems } from "../../forms/validate";
import { Refusal, refuseProblems } from "../refusal";
import { RuntimeRefusal } from "../runtime-contract";
import { Core } from "./core";
import { migrate } from "./migrations";
import { describe, Draft, mapReferences, Resource } from "./resource";
import { checkRemoval, checkRules } from "./rules";

/** Checks a spec from a wire and fills in its defaults. `decode` reads that wire's references. */
export function readSpec({ form, lane }: Identity, wire: Spec, decode: (value: unknown, kind: string) => string): Spec {
  const foreign = Object.entries(form.fields).filter(([name, field]) => name in wire && !inLane(field, lane));
  const spec = materialize(form, fromWire(form, wire, decode), lane);
  refuseProblems("badSpec", [
    ...foreign.map(([name]) => `${name} is not a field on lane ${lane.name}. Remove it.`),
    ...specProblems(form, spec, { lane }),
  ]);
  return spec;
}

/** Gives a draft a spec, with each reference pinned to the resource that `find` says it means. */
export function pin(draft: Draft, spec: Spec, find: (value: string, kind: string) => Resource | undefined): Draft {
  const targetNames: Record<string, string> = {};
  const pinned = mapReferences(draft.kind, spec, (value, kind) => {
    const target = find(value, kind);
    if (target?.kind !== kind || target.lane !== draft.lane || target.space !== draft.space) {
      const missing = describe({ kind, name: value });
      throw new Refusal("noTarget", `${describe(draft)} refers to ${missing}, which is not in space "${draft.space}".`);
    }
    targetNames[target.uid] = target.name;
    return target.uid;
  });
  return { ...draft, spec: pinned, targetNames };
}

/** Checks a draft against the rules and, for a version, against its code. It changes nothing. */
export async function admit(core: Core, draft: Draft): Promise<Draft> {
  checkRules(core, draft);
  const bundle = core.artifacts.of(draft.spec.bundle);
  if (!bundle) return draft;
  const { handlers, classes } = await core.exportsOf(bundle).catch((error: Error) => {
    throw error instanceof RuntimeRefusal
      ? new Refusal("badSpec", `The code of ${describe(draft)} does not load: ${error.message}`)
      : new Refusal("unavailable", `The runtime could not inspect the code: ${error.message}`);
  });
  const missing = (draft.spec.handlers as string[]).filter((handler) => !handlers.includes(handler));
  if (missing.length === 0) return { ...draft, classes };
  throw new Refusal("badSpec", `${describe(draft)} declares ${missing.join(", ")}, which its code does not export.`);
}

export interface Commit<T> {
  /** Throws if the change is no longer wanted. */
  check?(): void;
  /** Runs in the transaction that stores the change, so that the record of a change never parts from it. */
  record(resource: Resource): T;
}

/** Puts a draft into effect. Other changes go ahead while it waits for the runtime, so it checks again at the end. */
export function realize<T>(core: Core, draft: Draft, commit: Commit<T>): Promise<T> {
  return core.locks.run((draft.spec.database as string | undefined) ?? draft.uid, async () => {
    commit.check?.();
    const admitted = await admit(core, draft);
    await migrate(core.runtime, core.artifacts, admitted, (ledger) => {
      const database = core.resources.get(admitted.spec.database);
      if (database) core.resources.put({ ...database, ledger });
    });
    return core.store.transaction(() => {
      commit.check?.();
      checkRules(core, admitted);
      const { ledger } = core.resources.get(draft.uid) ?? {};
      return commit.record(core.resources.put({ ...admitted, ledger, live: admitted.spec }));
    });
  });
}

/** Removes a resource that nothing relies on. A database waits for the migrations that are running on it. */
export function withdraw<T>(core: Core, resource: Resource, commit: Commit<T>): Promise<T> {
  return core.locks.run(resource.uid, async () =>
    core.store.transaction(() => {
      commit.check?.();
      checkRemoval(core.resources, resource);
      core.resources.remove(resource);
      return commit.record(resource);
    }),
  );
}
