import { importLine } from "./create";
import { Entry } from "./journal";
import { Session } from "./session";

/** How long an unanswered create may still turn into a resource. */
const DOUBT_LASTS = 24 * 60 * 60 * 1000;

/** Describes each resource that an interrupted deploy made and that the stack no longer declares. */
export async function findStrays(session: Session): Promise<string[]> {
  const doubtful = session.journal
    .leftovers()
    .filter((entry) => (!entry.handedOver || entry.missed) && !session.declarations.includes(entry));
  const found = await Promise.all(doubtful.map((entry) => describe(session, entry)));
  // The user may have taken these out of state on purpose, so they are told once.
  for (const entry of doubtful) if (entry.handedOver) session.journal.remove(entry);
  return found.filter((line) => line !== undefined);
}

export function labelOf({ identity, name, space }: Entry): string {
  return `${identity.form.kind} "${name}" in space "${space}"`;
}

async function describe(session: Session, entry: Entry): Promise<string | undefined> {
  const label = labelOf(entry);
  const call = { signal: session.client.signal };
  const progress = entry.operation ? await session.wire(entry).poll(entry, entry.operation, call) : undefined;
  if (progress?.state === "pending") return `${label}: operation ${entry.operation} is still making it`;
  const resource = await session.wire(entry).read(entry, call);
  if (resource && resource.uid === (entry.uid ?? resource.uid)) return `${label}: ${importLine(resource)}`;
  if (progress || entry.uid || Date.now() - entry.sentAt > DOUBT_LASTS) session.journal.remove(entry);
  return undefined;
}
