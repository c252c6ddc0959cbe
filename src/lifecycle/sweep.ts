import { Address, Call } from "../client/types";
import { Entry } from "./journal";
import { discard } from "./remove";
import { Session } from "./session";
import { State } from "./values";

/** Marks the revisions that an interrupted deploy made for this one's owner, from content that has changed since. */
export function supersede(session: Session, { identity, space }: Address, state: State, leftovers: Entry[]): void {
  for (const entry of state.revision_owner ? leftovers : []) {
    const alike = entry.identity.form === identity.form && entry.space === space;
    if (alike && entry.settings.revision_owner === state.revision_owner) session.superseded.add(entry);
  }
}

/**
 * Clears away superseded revisions. One that is still in use is tried again after each later change, since that may
 * free it. Any that outlasts the deploy stays in the journal, and so is reported.
 */
export async function sweep(session: Session, call: Call): Promise<void> {
  for (const entry of session.superseded) await discard(session, [entry], call).catch(() => undefined);
}
