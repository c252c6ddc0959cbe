import { HostError, isRefusal } from "../client/errors";
import { Address, Call, Fence } from "../client/types";
import { deploymentsNeeded, references } from "../forms/spec";
import { Spec } from "../forms/types";
import { attempt } from "./attempts";
import { Entry } from "./journal";
import { outcomeOf } from "./outcome";
import { Session } from "./session";
import { State } from "./values";

/** Deletes exactly one incarnation, and first any half-made resource of ours that holds on to it. */
export async function remove(session: Session, fence: Fence, spec: Spec, call: Call): Promise<void> {
  try {
    await removeOnce(session, fence, spec, call);
  } catch (error) {
    const holders = isRefusal(error, "in-use")
      ? session.journal.leftovers().filter((entry) => holds(entry, fence, spec))
      : [];
    if (holders.length === 0) throw error;
    await discard(session, holders, call);
    await removeOnce(session, fence, spec, call);
  }
}

/** Deletes what interrupted creates made, where that is provably ours and cannot hold data. */
export async function discard(session: Session, entries: readonly Entry[], call: Call): Promise<void> {
  for (const leftover of entries) {
    if (leftover.identity.form.holdsData || leftover.handedOver || !session.journal.claim(leftover)) continue;
    try {
      const { resource, entry } = await attempt(session, leftover, call, true);
      if (resource) await remove(session, resource, resource.spec, call);
      session.journal.remove(entry);
    } catch (cause) {
      session.journal.release(leftover);
      throw new Error(`Cannot clear away the half-made ${leftover.identity.form.kind} "${leftover.name}".`, { cause });
    }
  }
}

/**
 * Clears away the revisions that an interrupted deploy made for this owner, from content that has changed since. One
 * that cannot go yet stays in the journal, and so is reported and tried again.
 */
export async function sweep(session: Session, { identity, space }: Address, state: State, call: Call): Promise<void> {
  const superseded = (entry: Entry) =>
    entry.identity.form === identity.form &&
    entry.space === space &&
    entry.settings.revision_owner === state.revision_owner;
  for (const entry of state.revision_owner ? session.journal.leftovers().filter(superseded) : []) {
    await discard(session, [entry], call).catch(() => undefined);
  }
}

async function removeOnce(session: Session, fence: Fence, spec: Spec, call: Call): Promise<void> {
  const progress = await session.wire(fence).delete(fence, call);
  const { resource, error } = await outcomeOf(session, fence, progress, call, { spec });
  if (!resource) return;
  // A teardown moves revisions by itself, also while a delete waits its turn.
  if (error instanceof HostError && error.facts.code === "revision_conflict")
    return removeOnce(session, fence, spec, call);
  throw error ?? new Error("The Host forgot the delete before it finished. Deploy again.");
}

function holds({ identity: { form }, space, spec }: Entry, target: Fence, targetSpec: Spec): boolean {
  const { kind, role } = target.identity.form;
  if (space !== target.space) return false;
  if (role === "deployment") return deploymentsNeeded(form, spec).some(({ worker }) => worker === targetSpec.worker);
  return references(form, spec).some((reference) => reference.kind === kind && reference.name === target.name);
}
