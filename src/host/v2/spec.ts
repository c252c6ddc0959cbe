import { formOf } from "../../forms/catalog";
import { accepts } from "../../forms/identity";
import { toWire } from "../../forms/spec";
import { Identity, Spec } from "../../forms/types";
import { readSpec, resolveReferences } from "../core/changes";
import { describe, Draft, identityOf, referencesOf } from "../core/resource";
import { ResourceIndex } from "../core/resource-index";
import { checkObject } from "../input";
import { Refusal, refuseProblems } from "../refusal";

/** Returns the draft with a request's spec, once that spec and its references fit the draft's exact Form. */
export function withSpec(resources: ResourceIndex, draft: Draft, wire: Spec): Draft {
  const identity = identityOf(draft);
  if (identity.form.opaque) return withOpaqueSpec(resources, draft, readSpec(identity, { spec: wire }, decode));
  checkVersionHasFields(identity, wire);
  const resolved = resolveReferences(draft, readSpec(identity, wire, decode), (uid) => resources.get(uid));
  for (const uid of Object.keys(resolved.targetNames)) {
    const target = resources.get(uid)!;
    if (accepts(identity, identityOf(target))) continue;
    throw new Refusal("badSpec", `${identity.url} cannot refer to ${describe(target)}, whose Form is ${target.form}.`);
  }
  return resolved;
}

/** A stored spec as the API shows it. */
export function wireSpec({ kind, spec }: Draft): unknown {
  const form = formOf(kind);
  return form.opaque ? spec.spec : toWire(form, spec, (target) => ({ resourceUid: target.name }));
}

function decode(reference: unknown): string {
  return checkObject("A reference", reference, { resourceUid: "string" }, "badSpec").resourceUid;
}

function checkVersionHasFields({ form, url, extraFields = [] }: Identity, wire: Spec): void {
  const lacking = Object.keys(wire).filter((name) => form.fields[name]?.byVersion && !extraFields.includes(name));
  refuseProblems(
    "badSpec",
    lacking.map((name) => `${name} is not a field of ${url}. Remove it, or use a newer version of the Form.`),
  );
}

/** The Host does not know a FormResource's fields, so a reference may name any v2 resource in the space. */
function withOpaqueSpec(resources: ResourceIndex, draft: Draft, spec: Spec): Draft {
  const targetNames: Record<string, string> = {};
  for (const { name: uid } of referencesOf(draft.kind, spec)) {
    const target = resources.get(uid);
    if (target?.lane !== draft.lane || target.space !== draft.space) {
      throw new Refusal("noTarget", `${describe(draft)} refers to "${uid}", which is not in space "${draft.space}".`);
    }
    targetNames[uid] = target.name;
  }
  return { ...draft, spec, targetNames };
}
