import { Resource } from "../client/types";
import { Form } from "../forms/types";
import { refuseIfElsewhere, withOrigin } from "./origin";
import { checked, outcomeOf } from "./outcome";
import { Session } from "./session";
import { absent, addressOf, refreshedState, specOf } from "./state";
import { State, text } from "./values";

export interface Refreshed {
  /** Null only when the Host says, in the protocol's own words, that the resource is gone. */
  readonly state: State | null;
  readonly warning?: string;
}

export async function refresh(session: Session, form: Form, prior: State): Promise<Refreshed> {
  const { origin } = session.client.settings;
  const { state, warning } = await look(session, form, prior);
  if (state === null) refuseIfElsewhere(prior, origin);
  return { state: withOrigin(state, origin), warning };
}

async function look(session: Session, form: Form, prior: State): Promise<Refreshed> {
  const address = addressOf(form, prior);
  const operation = text(prior.pending_operation_id);
  if (operation !== undefined) return refreshPending(session, form, prior, operation);
  if (address.uid === undefined) return { state: prior };

  const found = await session.foresight.refresh(address, prior);
  if (!found) return { state: null };
  // An interrupted deploy may have re-created it. Proving that takes a replay, which only an apply may send.
  if (found.uid !== address.uid && session.journal.at(address).length > 0) return { state: absent(prior) };
  return reported(prior, checked(found, address.uid));
}

/** While an Operation runs, absence is not deletion, so the Operation is asked about first. */
async function refreshPending(session: Session, form: Form, prior: State, operation: string): Promise<Refreshed> {
  const address = addressOf(form, prior);
  const call = { signal: session.client.signal };
  const progress = await session.wire(address).poll(address, operation, call);
  if (progress.state === "pending") return { state: prior };
  const { resource, error } = await outcomeOf(session, address, progress, call, {
    spec: specOf(form, prior),
    resumed: true,
  });
  const failure = error && `Operation ${operation} failed, and this plan takes that into account. ${error.message}`;
  return { ...(resource ? reported(prior, resource) : { state: null }), ...(failure && { warning: failure }) };
}

function reported(prior: State, resource: Resource): Refreshed {
  const { drift, failure } = resource;
  const trouble = drift
    ? `The Host reports ${drift.reason}: ${drift.detail ?? "something that it refers to has changed"}.`
    : failure;
  return { state: refreshedState(prior, resource), warning: trouble && `${trouble}\nThis plan repairs it.` };
}
