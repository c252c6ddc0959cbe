// New content for a revision is an update in Terraform's eyes, and a create on the Host. The revision's state then lists
// its predecessor as `retired`, since that may still serve traffic, or be what a rollout goes back to. The step of the
// deployment or migration application deletes it once it has moved on, and the next refresh drops it from the list.
import { IncarnationError, isRefusal } from "../../client/errors";
import { references } from "../../forms/spec";
import { Form } from "../../forms/types";
import { KnownResource } from "../known-resources";
import { Rollout } from "../plan/rollout";
import { Needs } from "../session";
import { addressOf, Retired, retiredOf, specOf } from "../state";
import { State } from "../values";
import { DeleteNeeds, deleteResource } from "./delete";
import { withTimeout } from "./timeouts";

/** A retired revision, with the Form and state of the resource that lists it. */
export interface RetiredRevision extends Pick<KnownResource, "form" | "state"> {
  readonly retired: Retired;
}

export function retiredIn({ form, state }: Pick<KnownResource, "form" | "state">): RetiredRevision[] {
  return retiredOf(state).map((retired) => ({ form, state, retired }));
}

/** The retired revisions that this resource's step is to delete: its own, and those of the revisions that it uses. */
export function retiredToDelete(
  { known, declarations }: Needs<"known" | "declarations">,
  form: Form,
  state: State,
): RetiredRevision[] {
  const withTargets = (user: Pick<KnownResource, "form" | "state">): RetiredRevision[] => [
    ...retiredIn(user),
    ...known
      .targetsOf(user.form, user.state)
      .flatMap((target) => (target.form.role === "revision" ? withTargets(target) : [])),
  ];
  if (!state.rollout) {
    const found = withTargets({ form, state });
    return found.length > 0 && form.role === "revision" && declarations.isDeployed(state) ? [] : found;
  }
  // A rollout keeps its previous version, even with no traffic. That version's artifacts are among the retired ones.
  const version = known.named("WorkerVersion", state.space, (state.rollout as Rollout).version);
  return version ? retiredIn(version).filter(({ retired }) => retired.name !== state.previous_version) : [];
}

/** The retired revisions that a resource refers to, which its delete frees. */
export function retiredUsedBy({ known }: Needs<"known">, form: Form, state: State): RetiredRevision[] {
  const names = form.role === "revision" ? references(form, specOf(form, state)).map(({ name }) => name) : [];
  return known
    .withRetired(state.space)
    .flatMap(retiredIn)
    .filter(({ retired }) => names.includes(retired.name));
}

/**
 * Deletes retired revisions, versions before artifacts, and gives the uids that are gone. Unless
 * `all` must go, one that is still in use, or that another step is deleting, stays retired until a later deploy.
 */
export async function deleteRetired(
  needs: DeleteNeeds,
  revisions: RetiredRevision[],
  { all = false } = {},
): Promise<string[]> {
  const gone: string[] = [];
  const clear = async ({ form, state, retired }: RetiredRevision) => {
    const fence = { ...addressOf(form, state), ...retired };
    try {
      await withTimeout(needs.client.signal, state, "delete_timeout", (signal) =>
        deleteResource(needs, fence, {}, { signal }),
      );
    } catch (cause) {
      if (!all && isRefusal(cause, "in-use", "stale")) return;
      if (!(cause instanceof IncarnationError))
        throw new Error(`Cannot delete the retired ${form.kind} "${retired.name}".`, { cause });
    }
    gone.push(retired.uid);
  };
  for (const artifacts of [false, true])
    await Promise.all(revisions.filter(({ form }) => Boolean(form.artifact) === artifacts).map(clear));
  return gone;
}
