import { HostError, isRefusal } from "../client/errors";
import { Call, Fence } from "../client/types";
import { Spec } from "../forms/types";
import { attempt } from "./attempts";
import { heldBy, keyOf } from "./holds";
import { Entry } from "./journal";
import { outcomeOf } from "./outcome";
import { Session } from "./session";

/** Deletes exactly one incarnation, and first any half-made resource of ours that holds on to it. */
export async function remove(session: Session, fence: Fence, spec: Spec, call: Call): Promise<void> {
  // Terraform knows no order for what state lacks, so another step may deal with a holder while this one is refused.
  const journalled = session.journal.inherited();
  try {
    await removeOnce(session, fence, spec, call);
  } catch (error) {
    const holds = (entry: Entry) => heldBy(entry, entry.spec).includes(keyOf(fence, spec));
    const holders = isRefusal(error, "in-use") ? journalled.filter(holds) : [];
    if (holders.length === 0) throw error;
    await discard(session, holders, call);
    await removeOnce(session, fence, spec, call);
  }
}

/** Deletes what interrupted creates made, where that is provably ours and cannot hold data. */
export async function discard(session: Session, entries: readonly Entry[], call: Call): Promise<void> {
  const clear = async (leftover: Entry) => {
    if (!isDisposable(leftover)) return;
    const { resource, entry } = await attempt(session, leftover, call, true);
    if (resource) await remove(session, resource, resource.spec, call);
    session.journal.remove(entry);
  };
  for (const entry of entries) {
    await session.journal.inTurn(entry, clear).catch((cause: unknown) => {
      throw new Error(`Cannot clear away the half-made ${entry.identity.form.kind} "${entry.name}".`, { cause });
    });
  }
}

export function isDisposable({ identity, handedOver }: Entry): boolean {
  return !identity.form.holdsData && !handedOver;
}

async function removeOnce(session: Session, fence: Fence, spec: Spec, call: Call): Promise<void> {
  const sending = () => session.headStart.sending(fence, spec);
  const progress = await session.wire(fence).delete(fence, { ...call, sending });
  const { resource, error } = await outcomeOf(session, fence, progress, call, { spec });
  if (!resource) return;
  // A teardown moves revisions by itself, also while a delete waits its turn.
  if (error instanceof HostError && error.facts.code === "revision_conflict")
    return removeOnce(session, fence, spec, call);
  throw error ?? new Error("The Host forgot the delete before it finished. Deploy again.");
}
