import { artifactProblems } from "../forms/artifact";
import { Identity } from "../forms/types";
import { nameProblem, refuseAny, spaceProblem, specProblems } from "../forms/validate";
import { localArtifact } from "./authoring";
import { fileListOf } from "./schema";
import { Session } from "./session";
import { specOf } from "./state";
import { isUnknown, State, text, UNKNOWN } from "./values";

/** Refuses, before any mutation, what this lane or this Host lacks. */
export async function admit(session: Session, identity: Identity, config: State, planned: State): Promise<void> {
  const { form, lane } = identity;
  const wire = session.wire({ identity });
  const artifact = form.artifact && localArtifact(form, planned, session.options.directory);
  const spec = artifact ? wire.locate(artifact).spec : specOf(form, config);
  const awaitsFiles = form.artifact && !artifact && config[fileListOf(form).list] !== null;
  refuseAny([
    isUnknown(planned.name) ? undefined : nameProblem("name", planned.name, lane),
    isUnknown(planned.space) ? undefined : spaceProblem("space", planned.space, lane),
    ...(awaitsFiles ? [] : specProblems(form, spec, { lane, isUnknown })),
  ]);
  const lacking = await wire.lacks(
    identity,
    Object.fromEntries(Object.entries(spec).filter(([, value]) => !isUnknown(value))),
    text(planned.space),
  );
  refuseAny(lacking.length > 0 && form.assignsAddress ? [...lacking, NO_ADDRESS] : lacking);
  if (artifact) refuseAny(artifactProblems(artifact, lane, await wire.artifactLimits(identity)));
}

/** The Offering that a new resource will take. The plan pins its revision, so terms that change meanwhile stop the apply. */
export async function plannedOffering(session: Session, identity: Identity, planned: State): Promise<State> {
  const space = text(planned.space);
  if (space === undefined || isUnknown(planned.offering))
    return { offering: planned.offering ?? UNKNOWN, offering_revision: UNKNOWN };
  const wanted = text(planned.offering) ?? session.options.offerings?.[identity.form.kind];
  const chosen = await session.wire({ identity }).offering({ identity, space }, wanted);
  return chosen ? { offering: chosen.id, offering_revision: chosen.revision } : {};
}

/** Says so if a new resource names secrets whose values will not be sent. */
export function unsentSecrets({ lane }: Identity, { required_sensitive_vars: names }: State): string | undefined {
  if (lane.carriesSecrets || !Array.isArray(names) || names.length === 0) return undefined;
  return (
    `Lane ${lane.name} carries only the names ${names.filter(text).join(", ")}, so the Host must have their values from its ` +
    "operator. To send them from your environment, deploy a new stack with hostApi set to v2."
  );
}

export const NO_ADDRESS =
  "If the worker's deployment serves fetch, this Host cannot assign addresses. Use a WorkerCustomDomain " +
  "(on a WorkerApp: domains, with endpoint set to false).";
