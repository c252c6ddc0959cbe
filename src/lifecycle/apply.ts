import { Call, Fence, Resource } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { changedFields } from "../forms/spec";
import { Form } from "../forms/types";
import { localArtifact } from "./authoring";
import { create, payloadOf } from "./create";
import { historyOf } from "./migrations";
import { modify } from "./modify";
import { Outcome, outcomeOf, StillRunning } from "./outcome";
import { refuseIfProtected } from "./protection";
import { discard, remove, sweep } from "./remove";
import { Session } from "./session";
import { absent, addressOf, appliedState, fenceOf, pendingState, refreshedState, specOf } from "./state";
import { State, text } from "./values";

/** What an apply leaves in state, even when it fails. */
export interface Applied {
  readonly state: State | null;
  readonly error?: unknown;
  /** An error that a postcondition must raise in our place. */
  readonly warning?: unknown;
}

/**
 * Terraform taints a create that ends in an error with state, and would replace it. So a resource that exists but is
 * not finished is returned with a warning, and the construct's postcondition fails the deploy. Plain HCL has no such
 * postcondition: it gets an error and no state, and the journal resumes the create.
 */
export async function applyCreate(session: Session, form: Form, planned: State): Promise<Applied> {
  const unfinished = (state: State, problem: unknown): Applied =>
    planned.construct_path ? { state, warning: problem } : { state: null, error: problem };
  try {
    const identity = await session.client.identityFor(form);
    const creating = session.within(planned, "create_timeout", (call) => create(session, identity, planned, call));
    session.foresight.prepareDependents(planned, identity.lane);
    const { resource, error } = await creating;
    if (resource!.failure) return unfinished(appliedState(planned, resource!), error ?? new Error(resource!.failure));
    return { state: finishedState(session, planned, resource!) };
  } catch (error) {
    if (!(error instanceof StillRunning)) return { state: null, error };
    return unfinished(pendingState(planned, error.address, error.operation), error);
  }
}

/** Updates, repairs or resumes a resource that is in state. */
export async function applyChange(session: Session, form: Form, prior: State, planned: State): Promise<Applied> {
  let state = prior;
  try {
    const timeout = prior.uid === null || !isUpdatable(form) ? "create_timeout" : "update_timeout";
    const { resource, error } = await session.within(planned, timeout, async (call): Promise<Outcome> => {
      const resumed = await awaitPending(session, form, prior, call);
      if (resumed) state = resumed.resource ? refreshedState(prior, resumed.resource) : absent(prior);
      const { identity } = addressOf(form, prior);
      const [fence, was] = [fenceOf(form, state), specOf(form, state)];
      const same = changedFields(form, was, specOf(form, planned)).length === 0 || form.artifact;
      if (resumed?.resource && same && !resumed.resource.failure && !resumed.resource.drift)
        return { resource: resumed.resource };
      if (fence && !(form.appliesMigrations && (!same || state.relation_drift_reason))) {
        const { spec, upload } = payloadOf(session, identity, planned);
        await upload(call);
        return modify(session, fence, was, form.artifact ? was : spec, call);
      }
      if (fence) await remove(session, fence, was, call);
      state = absent(state);
      return create(session, identity, planned, call);
    });
    if (error) return { state: refreshedState(state, resource!), error };
    return { state: finishedState(session, planned, resource!) };
  } catch (error) {
    return { state: withOperation(state, error), error };
  }
}

export async function applyDelete(session: Session, form: Form, prior: State): Promise<Applied> {
  try {
    refuseIfProtected(prior, "delete it");
    await session.within(prior, "delete_timeout", async (call) => {
      const resumed = await awaitPending(session, form, prior, call);
      const fence: Fence | undefined = resumed ? resumed.resource : fenceOf(form, prior);
      if (fence) await remove(session, fence, specOf(form, prior), call);
      else await discard(session, session.journal.at(addressOf(form, prior)), call);
      await sweep(session, addressOf(form, prior), prior, call);
    });
    return { state: null };
  } catch (error) {
    return { state: withOperation(prior, error), error };
  }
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
