import { fitName, revisionName } from "../forms/names";
import { Form } from "../forms/types";
import { specOf } from "./state";
import { holdsUnknown, isUnknown, State, text, UNKNOWN } from "./values";

export function derivesName(config: State): boolean {
  return config.name === null && (config.revision_owner ?? null) !== null;
}

/** The name that a plan shows for a new resource. A derived one is settled at apply, when it is known to be free. */
export function plannedName(config: State): unknown {
  if (derivesName(config) || (config.name === null && isUnknown(config.default_name))) return UNKNOWN;
  return config.name ?? fitName(config.default_name as string);
}

/**
 * The name that a revision derives, if all that it derives from is known. Attempts after the first give other names,
 * for a revision that replaces one of the same content.
 */
export function derivedName(form: Form, state: State, attempt = 0): string | undefined {
  const spec = specOf(form, state);
  const owner = text(state.revision_owner);
  // An artifact goes by its digest or, without one, by where it is published. The Host fills in the other.
  const digest = text(spec.manifestDigest);
  const content = !form.artifact ? spec : digest ? { manifestDigest: digest } : { artifact: spec.artifact ?? UNKNOWN };
  if (owner === undefined || holdsUnknown([content, state.secret_versions])) return undefined;
  return revisionName(form, content, attempt ? `${owner}#${attempt}` : owner, state.secret_versions ?? undefined);
}
