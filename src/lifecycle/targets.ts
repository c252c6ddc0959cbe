import { Address } from "../client/types";
import { formOf } from "../forms/catalog";
import { defaultIdentity } from "../forms/identity";
import { references } from "../forms/spec";
import { Spec } from "../forms/types";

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
