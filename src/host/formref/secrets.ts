import { Spec } from "../../forms/types";
import { Draft } from "../core/resource";
import { refuseProblems } from "../refusal";
import { Settings } from "../settings";

const PREFIX = "TAKOFORM_SECRET_";

/** These lanes carry only the names of a version's secrets, and it must not run without their values. */
export function operatorSecrets({ environment }: Settings, spec: Spec): Draft["secrets"] {
  const names = (spec.requiredSensitiveVars ?? []) as string[];
  const missing = (name: string) =>
    `The secret ${name} has no value. Start the Host again with ${PREFIX}${name} set, and deploy again.`;
  refuseProblems(
    "noCapability",
    names.map((name) => (environment[PREFIX + name] ? undefined : missing(name))),
  );
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, environment[PREFIX + name]!])) : undefined;
}
