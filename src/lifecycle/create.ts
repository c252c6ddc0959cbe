import { HostError, isRefusal } from "../client/errors";
import { unattended } from "../client/memo";
import { Call, Desired, Resource, Wire } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { formatImportId } from "../forms/import-id";
import { changedFields } from "../forms/spec";
import { Identity } from "../forms/types";
import { Attempt, attempt } from "./attempts";
import { localArtifact } from "./authoring";
import { modify } from "./modify";
import { derivedName } from "./naming";
import { Outcome } from "./outcome";
import { remove, sweep } from "./remove";
import { Session } from "./session";
import { specOf } from "./state";
import { isUnknown, pick, State, text } from "./values";

const JOURNALLED = ["construct_path", "revision_owner", "required_sensitive_vars", "secret_variables"];

/** Something that we cannot prove to be ours has the name. */
export class NameTaken extends Error {
  constructor(readonly holder: Resource) {
    super(
      `It already exists on the Host (uid ${holder.uid}), and nothing here proves that this stack made it, so it was left alone.\n` +
        `If it is yours, import it and deploy again:\n  ${importLine(holder)}\nIf it is not, choose another name.`,
    );
  }
}

export function importLine(resource: Resource): string {
  return `importFrom('${formatImportId(resource).replaceAll("\\", "\\\\").replaceAll("'", "\\'")}')`;
}

/** The spec to send for a plan, and the upload that must come first. */
export function payloadOf(session: Session, identity: Identity, planned: State): ReturnType<Wire["locate"]> {
  const { form } = identity;
  const artifact = form.artifact && localArtifact(form, planned, session.options.directory);
  if (artifact) return session.wire({ identity }).locate(artifact);
  const known = Object.entries(specOf(form, planned)).filter(([, value]) => !isUnknown(value));
  return { spec: Object.fromEntries(known), upload: async () => undefined };
}

/** Brings the planned resource into being, or takes up the one that an interrupted deploy made. */
export async function create(session: Session, identity: Identity, planned: State, call: Call): Promise<Outcome> {
  const { spec, upload } = payloadOf(session, identity, planned);
  const uploaded = unattended(upload(call));
  const pinned = text(planned.name);
  for (let ordinal = 0; ; ordinal++) {
    const name = pinned ?? derivedName(identity.form, planned, ordinal)!;
    const desired = { identity, space: planned.space as string, name, spec, offering: text(planned.offering) };
    try {
      const made =
        (await resume(session, desired, uploaded, call)) ?? (await send(session, desired, planned, uploaded, call));
      session.journal.answer(made.entry);
      await sweep(session, desired, planned, call);
      return made;
    } catch (error) {
      // A revision that replaces one of the same content must stand beside it for a while.
      const replacing = error instanceof NameTaken && pinned === undefined && session.holdings.has(error.holder.uid);
      if (!replacing) throw error;
    }
  }
}

async function send(
  session: Session,
  desired: Desired,
  planned: State,
  uploaded: Promise<void>,
  call: Call,
  retried = false,
): Promise<Attempt> {
  const wire = session.wire(desired);
  const prepared = await wire.prepareCreate(desired, call).catch(async (error: unknown) => {
    if (isRefusal(error, "invalid", "stale", "taken")) await refuseIfTaken(session, desired, call);
    // A Host may want to see the artifact before it reviews the spec.
    if (!desired.identity.form.artifact || !(error instanceof HostError)) throw error;
    return uploaded.then(() => wire.prepareCreate(desired, call));
  });
  await uploaded;
  const made = await attempt(session, session.journal.begin(desired, prepared, pick(planned, JOURNALLED)), call, false);
  if (made.resource) return made;
  await refuseIfTaken(session, desired, call);
  // A review is short-lived, and one from before the upload or before the references existed may not count.
  if (isRefusal(made.error, "invalid") && !retried) return send(session, desired, planned, uploaded, call, true);
  throw made.error ?? new Error("The Host accepted the create, but now has nothing under that name. Deploy again.");
}

async function refuseIfTaken(session: Session, desired: Desired, call: Call): Promise<void> {
  const holder = await session.wire(desired).read(desired, call);
  if (holder) throw new NameTaken(holder);
}

/** Finds what an interrupted create made under this name, and brings it in line with what is wanted now. */
async function resume(
  session: Session,
  desired: Desired,
  uploaded: Promise<void>,
  call: Call,
): Promise<Attempt | undefined> {
  const { form } = desired.identity;
  for (const leftover of session.journal.at(desired)) {
    if (!session.journal.claim(leftover)) continue;
    await uploaded;
    const { resource, entry } = await attempt(session, leftover, call, true);
    if (!resource) continue;
    const changed = changedFields(form, entry.spec, desired.spec);
    const fits = resource.identity === desired.identity && changed.every((name) => form.fields[name].mutable);
    if (!fits || (resource.drift && !isUpdatable(form))) {
      if (form.holdsData) throw new NameTaken(resource);
      await remove(session, resource, resource.spec, call);
      session.journal.remove(entry);
    } else if (changed.length > 0 || resource.failure || resource.drift) {
      return { ...(await modify(session, resource, resource.spec, desired.spec, call)), entry };
    } else {
      return { resource, entry };
    }
  }
  return undefined;
}
