import { Spec } from "../../forms/types";
import { Draft } from "../core/resource";
import { refuseProblems } from "../refusal";
import { Settings } from "../settings";

const PREFIX = "TAKOFORM_SECRET_";

/**
 * Reads a version's secrets from the Host's environment, since the lanes before v2 send only their names. Throws if a
 * value is missing, so that the version never runs without it.
 */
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
