// What a planned resource takes from the resources around it: its lane, and the uids of the stores that it uses.
import { Address } from "../../client/types";
import { Form, Identity } from "../../forms/types";
import { label } from "../diagnostics";
import { KnownResource } from "../known-resources";
import { Needs } from "../session";
import { addressOf, specOf, storeKey, targetsOf } from "../state";
import { holdsUnknown, isUnknown, State, text, UNKNOWN } from "../values";

/**
 * A new construct takes the lane of what it refers to or belongs to, and otherwise the provider's. Plain HCL always takes
 * the provider's, since its apply is not shown the resources that stay as they are.
 */
export async function identityOfNew(
  { client, known, declarations }: Needs<"client" | "known" | "declarations">,
  form: Form,
  planned: State,
): Promise<Identity> {
  const owner = known.atPath(declarations.of(planned)?.metadata.belongsTo);
  const [leader] = planned.construct_path ? [...known.targetsOf(form, planned), owner] : [];
  return client.identityFor(form, leader && laneOf(leader));
}

/** A reference cannot cross lanes, and a Host would only say so in the middle of the apply. */
export function refuseOtherLanes({ known }: Needs<"known">, { form, lane }: Identity, planned: State): void {
  const other = known.targetsOf(form, planned).find((target) => (laneOf(target) ?? lane) !== lane);
  if (!other) return;
  throw new Error(
    `This resource is on lane ${lane.name}, and refers to the ${label(other.form, other.state)} on lane ` +
      `${laneOf(other)!.name}. A reference cannot cross lanes, and what is deployed stays on its lane.\n` +
      "Set hostApi, or TAKOFORM_HOST_API, to the lane that this stack is on. If an earlier deploy made a resource on " +
      'the wrong lane, make it again with "terraform apply -replace=ADDRESS".',
  );
}

/**
 * The attribute `store_uids`, which carries to the apply the uid of each store that a resource refers to. Terraform
 * plans each resource again during the apply, and stops unless that gives the same uids as the approved plan.
 */
export async function storeUids(
  { client, known }: Needs<"client" | "known">,
  address: Pick<Address, "identity" | "space">,
  prior: State | null,
  planned: State,
): Promise<unknown> {
  const { form } = address.identity;
  const spec = specOf(form, planned);
  if (holdsUnknown([address.space, spec])) return UNKNOWN;
  const recorded = (prior?.uid && prior.relation_drift_reason === null ? prior.store_uids : null) as State | null;
  const uidOf = async (store: Address) =>
    known.named(store.identity.form.kind, store.space, store.name)?.state.uid ??
    text(recorded?.[storeKey(store)]) ??
    (await client.wireOf(store).read(store, { signal: client.signal }))?.uid ??
    UNKNOWN;
  const stores = targetsOf(address, spec).filter(({ identity }) => identity.form.holdsData);
  const entries = await Promise.all(stores.map(async (store) => [storeKey(store), await uidOf(store)]));
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

function laneOf({ form, state }: KnownResource) {
  return isUnknown(state.form_kind) ? undefined : addressOf(form, state).identity.lane;
}
