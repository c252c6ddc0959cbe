// New content for a revision is an update in Terraform's eyes, and a create on the Host. The revision's state then lists
// its predecessor as `retired`, since that may still serve traffic, or be what a rollout goes back to. The step of the
// deployment or migration application deletes it once it has moved on, and the next refresh drops it from the list.
import { IncarnationError, isRefusal } from "../../client/errors";
import { Form } from "../../forms/types";
import { KnownResource } from "../known-resources";
import { Needs } from "../session";
import { addressOf, Retired, retiredOf } from "../state";
import { State } from "../values";
import { DeleteNeeds, deleteResource } from "./delete";
import { withTimeout } from "./timeouts";

type Revision = Pick<KnownResource, "form" | "state">;

/** The revisions whose retired predecessors are this resource's step to delete: its own, and those of what it uses. */
export function revisionsToClear(
  { known, declarations }: Needs<"known" | "declarations">,
  form: Form,
  state: State,
): Revision[] {
  const usedBy = (user: Revision): Revision[] =>
    known
      .targetsOf(user.form, user.state)
      .flatMap((target) => (target.form.role === "revision" ? [target, ...usedBy(target)] : []));
  // A rollout keeps its previous version, and all that this uses, even while it has no traffic.
  const canary = state.rollout && known.named("WorkerVersion", state.space, (state.rollout as State).canary_version);
  const used = canary
    ? [canary as Revision, ...usedBy(canary as Revision)]
    : state.rollout
      ? []
      : usedBy({ form, state });
  const found = [{ form, state }, ...used].filter((each) => retiredOf(each.state).length > 0);
  return found.length > 0 && form.role === "revision" && declarations.isDeployed(state) ? [] : found;
}

/**
 * Deletes the revisions' retired predecessors, versions before artifacts, and gives the uids that are gone. Unless
 * `all` must go, one that is still in use, or that another step is deleting, stays retired until a later deploy.
 */
export async function deleteRetired(
  needs: DeleteNeeds,
  revisions: Revision[],
  { all = false } = {},
): Promise<string[]> {
  const gone: string[] = [];
  const clear = ({ form, state }: Revision, retired: Retired) =>
    withTimeout(needs.client.signal, state, "delete_timeout", async (signal) => {
      await deleteResource(needs, { ...addressOf(form, state), ...retired }, {}, { signal });
    }).then(
      () => gone.push(retired.uid),
      (cause: unknown) => {
        if (cause instanceof IncarnationError) gone.push(retired.uid);
        else if (all || !isRefusal(cause, "in-use", "stale"))
          throw new Error(`Cannot delete the retired ${form.kind} "${retired.name}".`, { cause });
      },
    );
  for (const artifacts of [false, true]) {
    const group = revisions.filter(({ form }) => Boolean(form.artifact) === artifacts);
    await Promise.all(group.flatMap((each) => retiredOf(each.state).map((retired) => clear(each, retired))));
  }
  return gone;
}
