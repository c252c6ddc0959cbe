import { IncarnationError, isFinalRefusal, isRefusal } from "../../client/errors";
import { Call } from "../../client/types";
import { Outcome, outcomeOf } from "../apply/operations";
import { secretsOf } from "../apply/payload";
import { Needs } from "../session";
import { Entry } from "./journal";

/**
 * Sends a journalled create and waits for it. With `replay`, an earlier command may have sent it already, and the Host
 * then answers with what it made that time. The outcome has a resource only if this very request made it.
 * The entry is removed only once the request is known to have left nothing on the Host.
 */
export async function sendJournalled(
  { client, journal, environment }: Needs<"client" | "journal" | "environment">,
  journalled: Entry,
  { signal }: Call,
  { replay }: { replay: boolean },
): Promise<Outcome> {
  let entry = journalled;
  const addToEntry = async (facts: Partial<Entry>) => (entry = await journal.save({ ...entry, ...facts }));
  const wire = client.wireOf(entry);
  const call = { signal, secrets: () => secretsOf({ client, environment }, entry.settings) };

  const send = async (): Promise<Outcome> => {
    // An Operation or a uid from an earlier answer is proof enough, and outlives the Host's memory of the key.
    const polled = entry.operation ? await wire.poll(entry, entry.operation, call) : undefined;
    if (!polled && entry.uid) {
      const found = await wire.read(entry, call);
      return { resource: found?.uid === entry.uid ? found : undefined };
    }
    const progress = polled ?? (await wire.create(entry, entry.request, call));
    // The Host may have forgotten the key by now, so the request was not sent again and nothing is proved.
    if (progress.state === "expired" && !entry.operation) return {};
    if (progress.state === "pending" && !polled) await addToEntry({ operation: progress.operation, uid: progress.uid });
    return outcomeOf(client, entry, progress, call, { spec: entry.spec, resumed: replay });
  };

  const outcome = await send().catch(async (error: unknown): Promise<Outcome> => {
    // A Host that will not replay the request may still say which Operation it started.
    if (isRefusal(error, "unsure") && error.facts.operation) await addToEntry({ operation: error.facts.operation });
    if (isFinalRefusal(error) && !entry.operation && !entry.uid) return { error };
    if (error instanceof IncarnationError) return {};
    throw error;
  });
  if (!outcome.resource) await journal.remove(entry);
  else if (outcome.resource.uid !== entry.uid) await addToEntry({ uid: outcome.resource.uid });
  return outcome;
}
