import { FORMS, kindsReferredTo } from "../../forms/catalog";
import { accepts, identitiesOf, opaqueIdentity } from "../../forms/identity";
import { LANES } from "../../forms/lanes";
import { missingFields } from "../../forms/spec";
import { Form, Identity, Lane } from "../../forms/types";
import { identityOf } from "../known-resources";
import { Needs } from "../session";
import { specOf, targetsOf } from "../state";
import { State, text } from "../values";

type VersionNeeds = Needs<"client" | "known" | "declarations" | "formVersions">;

/**
 * The exact Form of a new resource: the pinned version, or else the newest that the Host supports, that can refer to its
 * targets, and that the Forms which will refer to it can accept. If none can, later checks say what is missing.
 */
export async function chooseIdentity(
  needs: VersionNeeds,
  form: Form,
  lane: Lane,
  config: State,
  planned: State,
): Promise<Identity> {
  if (form.opaque) return opaqueIdentity(planned.form_url as string);
  const candidates = versionsOf(needs, form, lane, text(config.form_definition_version));
  if (candidates.length === 1) return candidates[0];
  const targets = await targetIdentities(needs, candidates[0], planned);
  const fitting = candidates.filter(
    (each) =>
      missingFields(each, specOf(form, config)).length === 0 && targets.every((target) => accepts(each, target)),
  );
  const usable = await Promise.all(fitting.map((each) => isUsable(needs, each, planned)));
  return fitting.find((_, index) => usable[index]) ?? fitting.at(-1) ?? candidates[0];
}

/** The versions that a new resource may take, newest first. */
function versionsOf({ formVersions }: VersionNeeds, form: Form, lane: Lane, pin?: string): Identity[] {
  const all = identitiesOf(form, lane);
  if (all.length === 0) {
    const others = LANES.filter((each) => identitiesOf(form, each).length > 0).map(({ name }) => name);
    throw new Error(
      `Lane ${lane.name} has no ${form.kind}. Deploy it, and its worker, with hostApi set to ${others.join(" or ")}.`,
    );
  }
  const pinned = pin ?? (lane.wire === "v2" ? formVersions?.[form.kind] : undefined);
  const allowed = all.filter(({ version }) => version === (pinned ?? version));
  if (allowed.length > 0) return allowed;
  const versions = all.map(({ version }) => version).join(", ");
  throw new Error(`This build has no ${form.kind} ${pinned} on lane ${lane.name}. Pin one of ${versions}, or none.`);
}

/** The exact Forms of a resource's targets, where their Form has several versions. */
async function targetIdentities(
  { client, known }: VersionNeeds,
  identity: Identity,
  planned: State,
): Promise<Identity[]> {
  const space = text(planned.space);
  const targets = space === undefined ? [] : targetsOf({ identity, space }, specOf(identity.form, planned));
  const found = targets
    .filter((target) => text(target.name) && identitiesOf(target.identity.form, identity.lane).length > 1)
    .map(async (target) => {
      const resource = known.named(target.identity.form.kind, space, target.name);
      return resource
        ? identityOf(resource)
        : (await client.wireOf(target).read(target, { signal: client.signal }))?.identity;
    });
  return (await Promise.all(found)).filter((each) => each !== undefined);
}

/** Whether the Host supports a version and, for each Form that may refer to it, has a usable version that accepts it. */
async function isUsable(needs: VersionNeeds, identity: Identity, planned: State): Promise<boolean> {
  const { lane } = identity;
  const supports = async (each: Identity) => (await needs.client.wire(lane).lacks(each, {})).length === 0;
  if (!(await supports(identity))) return false;
  if (identity === identitiesOf(identity.form, lane).at(-1)) return true;
  for (const form of FORMS.filter((each) => kindsReferredTo(each.fields).includes(identity.form.kind))) {
    const existing = form.role === "deployment" && (await deploymentOf(needs, form, lane, planned));
    const accepting = (existing ? [existing] : versionsOf(needs, form, lane)).filter((each) => accepts(each, identity));
    const usable = await Promise.all(accepting.map((each) => existing || isUsable(needs, each, planned)));
    if (!usable.some(Boolean)) return false;
  }
  return true;
}

/** The Form of the deployment that the resource's worker already has. Terraform shows its state only after this plan. */
async function deploymentOf({ client, known, declarations }: VersionNeeds, form: Form, lane: Lane, planned: State) {
  const name = text(planned.worker ?? known.atPath(declarations.of(planned)?.metadata.belongsTo)?.state.name);
  const space = text(planned.space);
  if (!name || !space || known.named("ModuleWorker", space, name)?.prior === null) return undefined;
  return client.wire(lane).identityAttachedTo?.(form, space, name);
}
