import { UidMismatchError } from "../../client/errors";
import { HostClient } from "../../client/host-client";
import { Address, Call, Progress, Resource } from "../../client/types";
import { changedFields } from "../../forms/spec";
import { Spec } from "../../forms/types";

/** An Operation that had not ended when the wait for it did. */
export class StillRunning extends Error {
  constructor(
    readonly address: Address,
    readonly operation: string,
    cause?: unknown,
    problem?: string,
  ) {
    const running = `Operation ${operation} is still running on the Host. The next deploy resumes it.`;
    super(problem ? `${running}\n${problem}` : running, { cause });
  }
}

/** What is at an address once its Operation has ended. */
export interface Outcome {
  /** The resource that the mutation was about. Nothing if it is gone, or was never made. */
  readonly resource?: Resource;
  readonly error?: Error;
}

export interface Expectation {
  /** The spec that a create asked for. */
  readonly spec: Spec;
  /** The Operation may have ended long ago, so its result needs a fresh look. */
  readonly resumed?: boolean;
}

/** Waits for a mutation to end, and finds out what it left. A failure or a forgotten Operation defers to an exact read. */
export async function outcomeOf(
  client: HostClient,
  address: Address,
  start: Progress,
  call: Call,
  { spec, resumed }: Expectation,
): Promise<Outcome> {
  const end = await client.wait(address, start, call);
  const told = (progress: Progress) => ("uid" in progress ? progress.uid : undefined);
  const uid = address.uid ?? (end.state === "done" ? end.resource?.uid : undefined) ?? told(end) ?? told(start);
  if (end.state === "pending") throw new StillRunning({ ...address, uid }, end.operation, end.cause, end.problem);
  if (end.state === "done" && (!resumed || !end.resource))
    return { resource: end.resource && checked(end.resource, uid) };

  const error = end.state === "failed" ? end.error : undefined;
  const found = await client.wireOf(address).read({ ...address, uid }, call);
  if (!found || uid !== undefined) return { resource: found && checked(found, uid), error };
  // The Host accepted our create while the name was free, and never said how it ended.
  const asCreated =
    !error && found.generation === "1" && changedFields(address.identity.form, found.spec, spec).length === 0;
  return { resource: asCreated ? found : undefined, error };
}

/** Reads the resource with exactly this address's uid. Gives nothing if it is gone, or if another has taken its name. */
export async function readByUid(client: HostClient, address: Address, call: Call): Promise<Resource | undefined> {
  const found = await client.wireOf(address).read(address, call);
  return found?.uid === address.uid ? found : undefined;
}

/** Refuses a resource that has the expected name, but another uid. */
export function checked(resource: Resource, uid: string | undefined): Resource {
  if (uid !== undefined && resource.uid !== uid) throw new UidMismatchError(uid, resource);
  return resource;
}
