import { isDeepStrictEqual } from "node:util";
import { attributeName, fromAttributes, toAttributes } from "../forms/attributes";
import { isUpdatable } from "../forms/catalog";
import { sameValue } from "../forms/spec";
import { Field, Form } from "../forms/types";
import { localArtifact, withDigests } from "./authoring";
import { AppliedMigration, checkHistory } from "./migrations";
import { plannedName } from "./naming";
import { refuseIfProtected } from "./protection";
import { fileListOf, IDENTITY_ATTRIBUTES, localSchema, statusSchema } from "./schema";
import { Session } from "./session";
import { addressOf, specOf } from "./state";
import { fill, holdsUnknown, isUnknown, pick, State, UNKNOWN } from "./values";

export interface Plan {
  readonly planned: State;
  /** The attributes whose change forces a replacement. */
  readonly replace: readonly string[];
  readonly warning?: string;
}

/** Whether applying a plan takes a call to the Host. */
export function touchesHost(planned: State): boolean {
  return isUnknown(planned.generation);
}

export async function planCreate(session: Session, form: Form, written: State): Promise<State> {
  const config = await withDigests(form, written, session.options.directory);
  const fields = Object.entries(form.fields).map(([member, field]) => {
    const value = withDefaults(member, field, config);
    return [attributeName(member, field), value === null && field.lanes ? UNKNOWN : value];
  });
  return {
    ...config,
    ...Object.fromEntries(fields),
    ...fill(["uid", ...IDENTITY_ATTRIBUTES, ...outcomeAttributes(form)], UNKNOWN),
    ...("host_origin" in config && { host_origin: UNKNOWN }),
    name: plannedName(config),
    space: config.space ?? session.defaultSpace(),
  };
}

export async function planChange(session: Session, form: Form, prior: State, written: State): Promise<Plan> {
  const { directory } = session.options;
  const config = await withDigests(form, written, directory);
  const changes = fieldChanges(form, prior, config);
  const planned: State = {
    ...prior,
    ...pick(config, Object.keys(localSchema(form))),
    ...Object.fromEntries(changes.map(({ attribute, value }) => [attribute, value])),
    ...fileList(form, prior, config, changes.length > 0),
    // A name, space or Offering that the configuration leaves out stays as it was chosen.
    ...Object.fromEntries(["name", "space", "offering"].map((name) => [name, config[name] ?? prior[name]])),
  };
  const differs = (name: string) => !isDeepStrictEqual(planned[name] ?? null, prior[name] ?? null);
  const repins = isUpdatable(form) || form.appliesMigrations;
  const replace = [
    ...[
      "name",
      "space",
      "secret_variables",
      "secret_versions",
      ...(prior.offering === null ? [] : ["offering"]),
    ].filter(differs),
    ...changes.filter(({ field }) => !field.mutable && !form.appliesMigrations).map(({ attribute }) => attribute),
    ...(prior.relation_drift_reason !== null && !repins ? ["relation_drift_reason"] : []),
    ...(isStuckOnItsSource(session, form, prior, planned) ? ["failure_reason"] : []),
  ];
  if (replace.length > 0) refuseUnsafeReplacement(session, form, prior, config, replace);

  const unfinished = prior.uid === null || prior.pending_operation_id !== null;
  const acts =
    unfinished || changes.length + replace.length > 0 || (prior.relation_drift_reason ?? prior.failure_reason) !== null;
  if (!acts) return { planned, replace };

  const sameDatabase = !differs("database") && !differs("space") && prior.relation_drift_reason === null;
  const set = Array.isArray(prior.applied_migrations) && sameDatabase && localArtifact(form, planned, directory);
  if (set) checkHistory(prior.applied_migrations as AppliedMigration[], set);
  const lacking = form.artifact ? ["manifest_digest", "artifact"].filter((name) => planned[name] === null) : [];
  const open = [...outcomeAttributes(form), ...lacking, ...(unfinished || form.appliesMigrations ? ["uid"] : [])];
  return { planned: { ...planned, ...fill(open, UNKNOWN) }, replace };
}

function outcomeAttributes(form: Form): string[] {
  return [...Object.keys(statusSchema(form)), ...(form.appliesMigrations ? ["applied_migrations"] : [])];
}

/** A configured value with its defaults filled in. JSON text keeps its spelling. */
function withDefaults(member: string, field: Field, config: State): unknown {
  const attribute = attributeName(member, field);
  if (field.type === "json" && config[attribute] !== null) return config[attribute];
  const fields = { [member]: field };
  return toAttributes(fields, fromAttributes(fields, config))[attribute];
}

/** The fields whose configured value means something else than the one in state. */
function fieldChanges(form: Form, prior: State, config: State): { attribute: string; field: Field; value: unknown }[] {
  const [was, wanted] = [specOf(form, prior), specOf(form, config)];
  return Object.entries(form.fields)
    .filter(([member, field]) => {
      if (holdsUnknown(wanted[member])) return true;
      const leftToHost = wanted[member] === undefined && field.lanes && field.default === undefined;
      return !leftToHost && !sameValue(field, was[member], wanted[member]);
    })
    .map(([member, field]) => ({
      attribute: attributeName(member, field),
      field,
      value: withDefaults(member, field, config),
    }));
}

/** Only the digest decides anything, so files that merely moved to another folder are no change. */
function fileList(form: Form, prior: State, config: State, changed: boolean): State {
  if (!form.artifact) return {};
  const { list } = fileListOf(form);
  const source = !changed && prior[list] !== null && config[list] !== null ? prior : config;
  return pick(source, form.artifact === "WorkerBundle" ? [list, "main_module"] : [list]);
}

/** A Host that could not fetch an artifact only ever tries the same URL, so a corrected one needs a new resource. */
function isStuckOnItsSource(session: Session, form: Form, prior: State, planned: State): boolean {
  const artifact =
    form.artifact && prior.failure_reason !== null && localArtifact(form, planned, session.options.directory);
  if (!artifact) return false;
  return !isDeepStrictEqual(
    session.wire(addressOf(form, prior)).locate(artifact).spec.artifact,
    specOf(form, prior).artifact,
  );
}

function refuseUnsafeReplacement(session: Session, form: Form, prior: State, config: State, replace: string[]): void {
  refuseIfProtected(prior, `replace it, because of a change to ${replace.join(" and ")}`);
  if (config.space === null && session.defaultSpace() !== prior.space) {
    throw new Error(
      `It is in space "${prior.space}", but its replacement would go to the provider's space "${session.defaultSpace()}". ` +
        "Correct TAKOFORM_SPACE, or set space on the resource.",
    );
  }
  const content = replace.some((name) => !["space", "relation_drift_reason", "failure_reason"].includes(name));
  if (form.role === "revision" && content && config.name === prior.name && !replace.includes("space")) {
    throw new Error(
      `It is immutable, and the name "${prior.name}" stays taken until nothing uses the old content. ` +
        "Give it a new name, or none: then a name is derived from its content.",
    );
  }
}
