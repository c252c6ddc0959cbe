import { Address } from "../client/types";
import { deploymentsNeeded, references } from "../forms/spec";
import { Spec } from "../forms/types";

export function nameKey(kind: string, space?: string, name?: string): string {
  return `${kind}/${space}/${name}`;
}

/** What others hold a resource by. Nothing names a deployment, so it goes by its worker. */
export function keyOf({ identity: { form }, space, name }: Address, spec: Spec): string {
  return nameKey(form.kind, space, form.role === "deployment" ? (spec.worker as string) : name);
}

/** The keys of the resources that cannot be deleted while this one has this spec. */
export function heldBy({ identity: { form }, space }: Address, spec: Spec): string[] {
  return [
    ...references(form, spec).map(({ kind, name }) => nameKey(kind, space, name)),
    ...deploymentsNeeded(form, spec).map(({ worker }) => nameKey("WorkerDeployment", space, worker)),
  ];
}
