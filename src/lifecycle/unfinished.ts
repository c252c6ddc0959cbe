import { references } from "../forms/spec";
import { Form } from "../forms/types";
import { referredTo } from "../staging/blocks";
import { nameKey } from "./holds";
import type { Session } from "./session";
import { specOf } from "./state";
import { State, text } from "./values";

/**
 * Terraform taints a create that ends in an error with state, and would replace it. So one that exists but is not
 * finished is returned with a warning, and something else fails the deploy: its postcondition or, where synth has left
 * that out, the step of a resource that refers to it.
 */
export class Unfinished {
  private readonly keys = new Set<string>();

  constructor(private readonly session: Session) {}

  /** Notes one, unless the deploy would end well in spite of it: in plain HCL, or if `-target` has chosen it alone. */
  accept(form: Form, state: State): boolean {
    if (!state.construct_path || this.wouldPass(state)) return false;
    this.keys.add(nameKey(form.kind, text(state.space), text(state.name)));
    return true;
  }

  /** Holds back a create or an update that refers to one of them. */
  refuseReferrer(form: Form, planned: State): void {
    for (const { kind, name } of references(form, specOf(form, planned))) {
      if (this.keys.has(nameKey(kind, text(planned.space), name)))
        throw new Error(`It needs the ${kind} "${name}", which is not finished: see the warning, and deploy again.`);
    }
  }

  private wouldPass(state: State): boolean {
    const { declarations, notes } = this.session;
    const own = declarations.of(state);
    const steps = notes.forApply().steps.flatMap((step) => declarations.of(step) ?? []);
    // A plan from another folder has left no notes here.
    if (!own || own.written.lifecycle?.postcondition || !steps.includes(own)) return false;
    return !steps.some((step) => referredTo(step).includes(own.address));
  }
}
