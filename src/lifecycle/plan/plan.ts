import { Form, Identity } from "../../forms/types";
import { withDigests } from "../artifact-files";
import { Needs } from "../session";
import { addressOf, identityAttributes } from "../state";
import { holdsUnknown, isUnknown, State } from "../values";
import { Plan, planChange } from "./change";
import { planCreate, refuseReplacement, taintedState } from "./create";
import { plannedOffering, refuseUnsupported } from "./host-support";
import { withRefusal } from "./migrations";
import { refuseIfProtected } from "./protection";
import { identityOfNew, refuseOtherLanes, storeUids } from "./references";
import { withRollout } from "./rollout";
import { refuseOtherSpace } from "./target";

type PlanNeeds = Needs<"client" | "directory" | "known" | "declarations" | "claims" | "offerings">;

/** A plan in two parts, so that a resource still has one if `finish` fails for a reason that is already reported. */
export interface DraftPlan extends Plan {
  /** Checks the plan against the Host and the rest of the stack, and fills in what those decide. */
  finish(): Promise<State>;
}

/** `replaced` is set when Terraform plans the new half of a replacement, which it does without a prior state. */
export async function planWrite(
  needs: PlanNeeds,
  form: Form,
  prior: State | null,
  written: State,
  replaced?: State,
): Promise<DraftPlan> {
  const config = withRollout(needs.known, prior, await withDigests(form, written, needs.directory));
  if (!prior) {
    const planned = planCreate(needs, form, config);
    return { planned, replace: [], finish: () => finishCreate(needs, form, config, planned, replaced) };
  }
  const plan = planChange(needs, form, prior, config);
  return { ...plan, finish: () => finishChange(needs, form, prior, config, plan) };
}

export function planDelete({ client, claims }: Needs<"client" | "claims">, form: Form, prior: State): void {
  refuseOtherSpace(client.settings, prior);
  refuseIfProtected(prior, "delete it");
  claims.add("delete", form, prior);
}

async function finishCreate(needs: PlanNeeds, form: Form, config: State, draft: State, replaced?: State) {
  const identity = await identityOfNew(needs, form, draft);
  // The lane follows the references, so it is settled only once they are known.
  const settled = !holdsUnknown([draft.space, draft.worker, draft.database, draft.queue]);
  const planned = { ...draft, ...(settled && identityAttributes(identity)) };
  const old = replaced ?? taintedState(needs, form, config);
  if (old) refuseReplacement(old, config, planned);
  needs.claims.add("create", form, planned);
  return finishWrite(needs, identity, null, config, planned);
}

async function finishChange(needs: PlanNeeds, form: Form, prior: State, config: State, { planned, replace }: Plan) {
  // A resource that names its space may stay there, whatever the provider's space is now.
  if (config.space === null || replace.includes("space")) refuseOtherSpace(needs.client.settings, prior);
  if (replace.length > 0) needs.claims.add("delete", form, prior);
  if (replace.length > 0 || !isUnknown(planned.generation)) return planned;
  return finishWrite(needs, addressOf(form, prior).identity, prior, config, planned);
}

async function finishWrite(needs: PlanNeeds, identity: Identity, prior: State | null, config: State, draft: State) {
  const { form } = identity;
  const creates = draft.name !== prior?.name;
  refuseOtherLanes(needs, identity, draft);
  const [offering, uids] = await Promise.all([
    creates && plannedOffering(needs, identity, draft),
    "store_uids" in draft && storeUids(needs, { identity, space: draft.space as string }, prior, draft),
    refuseUnsupported(needs, identity, config, draft, creates),
  ]);
  const planned = { ...draft, ...offering, ...(uids !== false && { store_uids: uids }) };
  return form.appliesMigrations ? withRefusal(needs, prior, planned) : planned;
}
