import { Call, Fence, Resource } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { changedFields } from "../forms/spec";
import { Form } from "../forms/types";
import { localArtifact } from "./authoring";
import { create } from "./create";
import { historyOf } from "./migrations";
import { modify } from "./modify";
import { Outcome, outcomeOf, StillRunning } from "./outcome";
import { payloadOf } from "./payload";
import { refuseIfProtected } from "./protection";
import { discard, remove } from "./remove";
import { Session } from "./session";
import { absent, addressOf, appliedState, fenceOf, pendingState, refreshedState, specOf } from "./state";
import { supersede, sweep } from "./sweep";
import { Timeout } from "./timeouts";
import { State, text } from "./values";

/** What an apply leaves in state, even when it fails. */
export interface Applied {
  readonly state: State | null;
  readonly error?: unknown;
  /** An error that something else must raise in our place: see `Unfinished`. */
  readonly warning?: unknown;
}

/** One that is left unfinished, where nothing else would fail the deploy, gets an error and no state. The journal resumes it. */
export async function applyCreate(session: Session, form: Form, planned: State): Promise<Applied> {
  const unfinished = (state: State, problem: unknown): Applied =>
    session.unfinished.accept(form, state) ? { state, warning: problem } : { state: null, error: problem };
  try {
    const identity = await session.client.identityFor(form);
    const { resource, error } = await mutate(session, planned, "create_timeout", (call) =>
      create(session, identity, planned, call),
    );
    if (resource!.failure) return unfinished(appliedState(planned, resource!), error ?? new Error(resource!.failure));
    return { state: finishedState(session, planned, resource!) };
  } catch (error) {
    if (!(error instanceof StillRunning)) return { state: null, error };
    return unfinished(pendingState(planned, error.address, error.operation), error);
  }
}

/** Updates, repairs or resumes a resource that is in state. */
export async function applyChange(session: Session, form: Form, prior: State, planned: State): Promise<Applied> {
  // What is known to be on the Host, and so what a failure leaves in state.
  let state = prior;
  const change = async (call: Call): Promise<Outcome> => {
    const resumed = await awaitPending(session, form, prior, call);
    if (resumed) state = resumed.resource ? refreshedState(prior, resumed.resource) : absent(prior);
    if (resumed?.resource && isSound(resumed.resource) && !differs(form, state, planned))
      return { resource: resumed.resource };

    const fence = fenceOf(form, state);
    if (fence && !mustRemake(form, state, planned)) return update(session, fence, state, planned, call);
    if (fence) await remove(session, fence, specOf(form, state), call);
    state = absent(state);
    return create(session, addressOf(form, prior).identity, planned, call);
  };
  try {
    const timeout = prior.uid === null || !isUpdatable(form) ? "create_timeout" : "update_timeout";
    const { resource, error } = await mutate(session, planned, timeout, change);
    if (error) return { state: refreshedState(state, resource!), error };
    return { state: finishedState(session, planned, resource!) };
  } catch (error) {
    return { state: withOperation(state, error), error };
  }
}

export async function applyDelete(session: Session, form: Form, prior: State): Promise<Applied> {
  try {
    refuseIfProtected(prior, "delete it");
    const address = addressOf(form, prior);
    await mutate(session, prior, "delete_timeout", async (call) => {
      const resumed = await awaitPending(session, form, prior, call);
      const fence = resumed ? resumed.resource : fenceOf(form, prior);
      if (fence) await remove(session, fence, specOf(form, prior), call);
      else await discard(session, session.journal.at(address), call);
      supersede(session, address, prior, session.journal.leftovers());
    });
    session.notes.gone(prior);
    return { state: null };
  } catch (error) {
    return { state: withOperation(prior, error), error };
  }
}

/** Makes a change under one of the resource's timeouts, then clears away what that has freed. */
function mutate<T>(session: Session, state: State, timeout: Timeout, task: (call: Call) => Promise<T>): Promise<T> {
  return session.within(state, timeout, async (call) => {
    const result = await task(call);
    await sweep(session, call);
    return result;
  });
}

function isSound({ failure, drift }: Resource): boolean {
  return !failure && !drift;
}

/** An artifact that differs is replaced, so it never gets here. */
function differs(form: Form, state: State, planned: State): boolean {
  return !form.artifact && changedFields(form, specOf(form, state), specOf(form, planned)).length > 0;
}

/** No Host updates a migration application. It is made again within one step, so that state keeps its history. */
function mustRemake(form: Form, state: State, planned: State): boolean {
  return Boolean(form.appliesMigrations) && (differs(form, state, planned) || state.relation_drift_reason !== null);
}

async function update(session: Session, fence: Fence, state: State, planned: State, call: Call): Promise<Outcome> {
  const { form } = fence.identity;
  const was = specOf(form, state);
  const { spec, precede } = payloadOf(session, fence.identity, planned);
  await precede(call);
  return modify(session, fence, was, form.artifact ? was : spec, call);
}

/** Waits for the Operation that state records, if there is one. */
async function awaitPending(session: Session, form: Form, state: State, call: Call): Promise<Outcome | undefined> {
  const operation = text(state.pending_operation_id);
  if (operation === undefined) return undefined;
  const address = addressOf(form, state);
  const progress = await session.wire(address).poll(address, operation, call);
  return outcomeOf(session, address, progress, call, { spec: specOf(form, state), resumed: true });
}

function finishedState(session: Session, planned: State, resource: Resource): State {
  const { form } = resource.identity;
  const state = appliedState(planned, resource);
  if (!form.appliesMigrations) return state;
  return { ...state, applied_migrations: historyOf(localArtifact(form, planned, session.options.directory)) };
}

function withOperation(state: State, error: unknown): State {
  if (!(error instanceof StillRunning)) return state;
  return { ...state, uid: state.uid ?? error.address.uid ?? null, pending_operation_id: error.operation };
}
