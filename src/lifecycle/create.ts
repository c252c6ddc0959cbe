import { HostError, isRefusal } from "../client/errors";
import { unattended } from "../client/memo";
import { Call, Desired, Resource } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { formatImportId, parseImportId } from "../forms/import-id";
import { changedFields } from "../forms/spec";
import { Identity } from "../forms/types";
import { Attempt, attempt } from "./attempts";
import { Entry } from "./journal";
import { modify } from "./modify";
import { derivedName } from "./naming";
import { Outcome } from "./outcome";
import { payloadOf } from "./payload";
import { isDisposable, remove } from "./remove";
import { Session } from "./session";
import { supersede } from "./sweep";
import { pick, State, text } from "./values";

const JOURNALLED = ["construct_path", "revision_owner", "required_sensitive_vars", "secret_variables"];

const OWN_NAME =
  "This stack already has one under that name. If you renamed its construct, use movedFrom. If you are replacing it " +
  "while a Worker binds it, the new one is made first, and needs another name.";

/** Something that we cannot prove to be ours has the name. */
class NameTaken extends Error {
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

/** One try at a create, under one name. */
interface Creation {
  readonly desired: Desired;
  readonly planned: State;
  /** Resolves when the spec may be sent. */
  readonly cleared: Promise<unknown>;
}

/** Brings the planned resource into being, or takes up the one that an interrupted deploy made. */
export async function create(session: Session, identity: Identity, planned: State, call: Call): Promise<Outcome> {
  const { spec, precede } = payloadOf(session, identity, planned);
  const cleared = unattended(precede(call));
  const pinned = text(planned.name);
  for (let ordinal = 0; ; ordinal++) {
    const name = pinned ?? derivedName(identity.form, planned, ordinal)!;
    const desired = { identity, space: planned.space as string, name, spec, offering: text(planned.offering) };
    try {
      const made = await obtain(session, { desired, planned, cleared }, call);
      session.notes.record(identity.form, { ...planned, uid: made.resource?.uid });
      session.notes.seen(planned, desired);
      const undeclared = session.journal.leftovers().filter((entry) => !session.declarations.includes(entry));
      supersede(session, desired, planned, undeclared);
      return made;
    } catch (error) {
      if (!(error instanceof NameTaken)) throw error;
      if (session.notes.dataUid(identity.form.kind, desired.space, name) === error.holder.uid)
        throw new Error(OWN_NAME);
      // A revision that replaces one of the same content must stand beside it for a while.
      if (pinned !== undefined || !session.notes.holdsRevision(error.holder.uid)) throw error;
    }
  }
}

async function obtain(session: Session, creation: Creation, call: Call): Promise<Outcome> {
  try {
    const made = (await resume(session, creation, call)) ?? (await send(session, creation, call));
    session.journal.answer(made.entry);
    return made;
  } catch (error) {
    if (!(error instanceof NameTaken && isImported(session, creation.planned, error.holder))) throw error;
    if (!canBecome(error.holder, creation.desired)) throw error;
    return align(session, error.holder, creation.desired, call);
  }
}

/** Terraform skips the import of a construct that state has, so for what new content renews it is honoured here. */
function isImported(session: Session, planned: State, holder: Resource): boolean {
  const { form } = holder.identity;
  const id = session.declarations.of(planned)?.importId;
  const renewable = form.role === "revision" || form.appliesMigrations;
  if (id === undefined || !renewable || session.notes.holdsRevision(holder.uid)) return false;
  const { space = holder.space, name = holder.name, uid = holder.uid } = parseImportId(form, id);
  return space === holder.space && name === holder.name && uid === holder.uid;
}

async function send(session: Session, creation: Creation, call: Call, retried = false): Promise<Attempt> {
  const { desired, planned, cleared } = creation;
  const wire = session.wire(desired);
  const prepared = await wire.prepareCreate(desired, call).catch(async (error: unknown) => {
    if (isRefusal(error, "invalid", "stale", "taken")) await refuseIfTaken(session, desired, call);
    // A Host may want to see the artifact before it reviews the spec.
    if (!desired.identity.form.artifact || !(error instanceof HostError)) throw error;
    return cleared.then(() => wire.prepareCreate(desired, call));
  });
  await cleared;
  const made = await attempt(session, session.journal.begin(desired, prepared, pick(planned, JOURNALLED)), call, false);
  if (made.resource) return made;
  await refuseIfTaken(session, desired, call);
  // A review is short-lived, and one from before the upload or before the references existed may not count.
  if (isRefusal(made.error, "invalid") && !retried) return send(session, creation, call, true);
  throw made.error ?? new Error("The Host accepted the create, but now has nothing under that name. Deploy again.");
}

async function refuseIfTaken(session: Session, desired: Desired, call: Call): Promise<void> {
  const holder = await session.wire(desired).read(desired, call);
  if (holder) throw new NameTaken(holder);
}

/** Finds what an interrupted create made under this name, and brings it in line with what is wanted now. */
async function resume(session: Session, { desired, cleared }: Creation, call: Call): Promise<Attempt | undefined> {
  const takeUp = async (leftover: Entry): Promise<Attempt | undefined> => {
    session.journal.claim(leftover);
    await cleared;
    const { resource, entry } = await attempt(session, leftover, call, true);
    if (!resource) return undefined;
    if (canBecome(resource, desired)) return { ...(await align(session, resource, desired, call)), entry };
    if (!isDisposable(entry)) throw new NameTaken(resource);
    await remove(session, resource, resource.spec, call);
    session.journal.remove(entry);
    return undefined;
  };
  for (const leftover of session.journal.at(desired)) {
    const made = await session.journal.inTurn(leftover, takeUp);
    if (made) return made;
  }
  return undefined;
}

/** Whether a resource is what is wanted, or can be updated to that. */
function canBecome(resource: Resource, desired: Desired): boolean {
  const { form } = desired.identity;
  if (resource.identity !== desired.identity || (resource.drift && !isUpdatable(form))) return false;
  return differences(resource, desired).every((name) => form.fields[name].mutable);
}

async function align(session: Session, resource: Resource, desired: Desired, call: Call): Promise<Outcome> {
  const settled = differences(resource, desired).length === 0 && !resource.failure && !resource.drift;
  return settled ? { resource } : modify(session, resource, resource.spec, desired.spec, call);
}

/** An artifact is asked for by its digest or by its URL, and the Host may report both. */
function differences({ spec }: Resource, { identity: { form }, spec: wanted }: Desired): string[] {
  return changedFields(form, spec, wanted).filter((name) => !form.artifact || name in wanted);
}
