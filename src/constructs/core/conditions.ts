import { Op, Postcondition, Precondition, Token } from "cdktf";
import { references } from "../../forms/spec";
import { Member, Registry } from "./registry";
import { literal } from "./text";

/**
 * Fails the deploy, without tainting the resource, when the plugin had to return it unfinished. Terraform parses
 * this many times for each resource, so it is kept short, and `dropNeedlessChecks` takes it off where it can.
 */
export const FINISHED: Postcondition = {
  condition: "${self.pending_operation_id == null && self.failure_reason == null}",
  errorMessage: "Not finished: see the warning, and deploy again.",
};

/**
 * A reference is a bare name, which a Host looks up in the resource's own space, where it may be another's. Only the
 * plan knows each space, so it compares those of the other targets with that of the first, which the resource follows.
 * A revision is named after its content and owner, and so cannot be mistaken.
 */
export function oneSpace(registry: Registry, { form, spec }: Member): Precondition[] {
  const [parent, ...others] = references(form, spec).map(({ name }) => registry.target(name));
  if (!parent) return [];
  const lasting = others.filter((other): other is Member => other !== parent && other?.form.role === "identity");
  return [...new Set(lasting)].map(({ construct }) => ({
    condition: Token.asString(Op.eq(construct.space, parent.construct.space)),
    errorMessage: literal(
      `${construct.node.path} is in another space than ${parent.construct.node.path}, and references stay within a ` +
        "space. Give both the same space, and check TAKOFORM_SPACE.",
    ),
  }));
}
