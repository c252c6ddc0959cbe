import { Address, Call } from "../client/types";
import { Identity, Spec } from "../forms/types";
import { localArtifact } from "./authoring";
import { Session } from "./session";
import { specOf } from "./state";
import { targetsOf } from "./targets";
import { isUnknown, State } from "./values";

export interface Payload {
  readonly spec: Spec;
  /** What must come before the spec is sent: an artifact's upload, or a look at the data that it refers to. */
  precede(call: Call): Promise<unknown>;
}

export function payloadOf(session: Session, identity: Identity, planned: State): Payload {
  const { form } = identity;
  const artifact = form.artifact && localArtifact(form, planned, session.options.directory);
  if (artifact) {
    const { spec, upload } = session.wire({ identity }).locate(artifact);
    return { spec, precede: upload };
  }
  const spec = Object.fromEntries(Object.entries(specOf(form, planned)).filter(([, value]) => !isUnknown(value)));
  const space = planned.space as string;
  const targets = targetsOf({ identity, space }, spec).flatMap((target) => {
    const uid = session.notes.dataUid(target.identity.form.kind, space, target.name);
    return uid ? [{ ...target, uid }] : [];
  });
  return { spec, precede: (call) => Promise.all(targets.map((target) => refuseIfReplaced(session, target, call))) };
}

/** A reference is a name, and since the plan another writer may have made a store of their own under it. */
async function refuseIfReplaced(session: Session, target: Address, call: Call): Promise<void> {
  const found = await session.wire(target).read(target, call);
  if (!found || found.uid === target.uid) return;
  throw new Error(
    `It refers to the ${target.identity.form.kind} "${target.name}", which state has as uid ${target.uid}, but the ` +
      `name now belongs to uid ${found.uid}. That was left alone. Deploy again to see the repairs.`,
  );
}
