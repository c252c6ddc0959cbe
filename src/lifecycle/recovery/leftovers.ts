import { Address } from "../../client/types";
import { importLine } from "../diagnostics";
import { Needs } from "../session";
import { State } from "../values";
import { Entry, Journal } from "./journal";

/** How long an unanswered create may still turn into a resource, in milliseconds. */
const DOUBT_LASTS = 24 * 60 * 60 * 1000;

export function labelOf({ identity, name, space }: Entry): string {
  return `${identity.form.kind} "${name}" in space "${space}"`;
}

/**
 * Describes each resource that an interrupted deploy made and that the stack no longer declares, and drops the entries of
 * those that are gone. It changes nothing on the Host. Plain HCL has no declarations to compare with.
 */
export async function describeUndeclared({
  client,
  journal,
  declarations,
}: Needs<"client" | "journal" | "declarations">): Promise<string[]> {
  const call = { signal: client.signal };
  const describe = async (entry: Entry) => {
    const progress = entry.operation ? await client.wireOf(entry).poll(entry, entry.operation, call) : undefined;
    if (progress?.state === "pending") return `${labelOf(entry)}: operation ${entry.operation} is still making it`;
    const resource = await client.wireOf(entry).read(entry, call);
    if (resource && resource.uid === (entry.uid ?? resource.uid)) return `${labelOf(entry)}: ${importLine(resource)}`;
    if (progress || entry.uid || Date.now() - entry.sentAt > DOUBT_LASTS) await journal.remove(entry);
    return [];
  };
  const undeclared = journal
    .leftovers()
    .filter((entry) => entry.settings.construct_path && !declarations.includes(entry));
  const unreadable = (entry: Entry) => `${labelOf(entry)}: the Host did not say whether it exists`;
  return (await Promise.all(undeclared.map((entry) => describe(entry).catch(() => unreadable(entry))))).flat();
}

/** Marks for deletion those of `leftovers` that are earlier content of the revision at `address`. */
export function supersede(journal: Journal, { identity, space }: Address, state: State, leftovers: Entry[]): void {
  for (const entry of state.revision_owner ? leftovers : []) {
    const alike = entry.identity.form === identity.form && entry.space === space;
    if (alike && entry.settings.revision_owner === state.revision_owner) journal.superseded.add(entry);
  }
}
