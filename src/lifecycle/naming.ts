import { fitName, revisionName } from "../forms/names";
import { Form } from "../forms/types";
import { specOf } from "./state";
import { holdsUnknown, isUnknown, State, text, UNKNOWN } from "./values";

/** Whether a resource is a revision that is named after its content. */
export function derivesName(config: State): boolean {
  return config.name === null && (config.revision_owner ?? null) !== null;
}

/** The name of a new resource. `taken` has the names of the revisions that a new revision must stand beside. */
export function plannedName(form: Form, config: State, taken: readonly unknown[] = []): unknown {
  if (!derivesName(config))
    return config.name ?? (isUnknown(config.default_name) ? UNKNOWN : fitName(config.default_name as string));
  const spec = specOf(form, config);
  const owner = text(config.revision_owner);
  // An artifact goes by its digest or, without one, by where it is published. The Host fills in the other.
  const digest = text(spec.manifestDigest);
  const content = !form.artifact ? spec : digest ? { manifestDigest: digest } : { artifact: spec.artifact ?? UNKNOWN };
  if (owner === undefined || holdsUnknown([content, config.secret_versions])) return UNKNOWN;
  for (let attempt = 0; ; attempt++) {
    const name = revisionName(
      form,
      content,
      attempt ? `${owner}#${attempt}` : owner,
      config.secret_versions ?? undefined,
    );
    if (!taken.includes(name)) return name;
  }
}
