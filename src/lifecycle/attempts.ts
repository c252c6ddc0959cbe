import { IncarnationError, isFinalRefusal, isRefusal } from "../client/errors";
import { Call, Resource } from "../client/types";
import { Entry } from "./journal";
import { Outcome, outcomeOf } from "./outcome";
import { Session } from "./session";

/** An outcome, and the journal entry that stands for its resource until state does. */
export interface Attempt extends Outcome {
  readonly entry: Entry;
}

/**
 * Sends a journalled create, for the first time or again, and waits for it. The entry is dropped only once it is known
 * to have made nothing.
 */
export async function attempt(
  session: Session,
  journalled: Entry,
  { signal }: Call,
  resumed: boolean,
): Promise<Attempt> {
  let entry = journalled;
  const note = (facts: Partial<Entry>) => (entry = session.journal.save({ ...entry, ...facts }));
  const wire = session.wire(entry);
  const call = { signal, secrets: () => session.secrets(entry.settings) };

  const send = async (): Promise<Outcome> => {
    // An Operation or a uid from an earlier answer is proof enough, and outlives the Host's memory of the key.
    const known = entry.operation ? await wire.poll(entry, entry.operation, call) : undefined;
    if (!known && entry.uid) return { resource: await readOwn(session, entry, call) };
    const progress = known ?? (await wire.create(entry, entry.request, call));
    if (progress.state === "expired" && !entry.operation) return {};
    if (progress.state === "pending" && !known) note({ operation: progress.operation, uid: progress.uid });
    return outcomeOf(session, entry, progress, call, { spec: entry.spec, resumed });
  };

  const outcome = await send().catch((error: unknown): Outcome => {
    // A Host that will not replay the request may still say which Operation it started.
    if (isRefusal(error, "unsure") && error.facts.operation) note({ operation: error.facts.operation });
    if (isFinalRefusal(error) && !entry.operation && !entry.uid) return { error };
    if (error instanceof IncarnationError) return {};
    throw error;
  });
  if (!outcome.resource) session.journal.remove(entry);
  else if (outcome.resource.uid !== entry.uid) note({ uid: outcome.resource.uid });
  return { ...outcome, entry };
}

async function readOwn(session: Session, entry: Entry, call: Call): Promise<Resource | undefined> {
  const found = await session.wire(entry).read(entry, call);
  return found?.uid === entry.uid ? found : undefined;
}
