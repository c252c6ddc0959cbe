import { formOf } from "../../forms/catalog";
import { canonicalJson } from "../../forms/json";
import { describe, Draft } from "../core/resource";
import { checkObject } from "../input";
import { Refusal, refuseProblems } from "../refusal";
import { Settings } from "../settings";

type Inputs = Record<string, unknown>;

/** A FormResource takes any map of strings. Other Forms take one non-empty value for each name in their spec. */
export function readSecrets(settings: Settings, { kind, spec }: Draft, inputs?: Inputs): Draft["secrets"] {
  const required = (spec.requiredSensitiveVars ?? []) as string[];
  const names = formOf(kind).opaque ? Object.keys(inputs ?? {}) : required;
  if (!settings.privateInputs && (inputs || names.length > 0)) {
    throw new Refusal("noCapability", "This Host does not take privateInputs.");
  }
  const shape = Object.fromEntries(names.map((name) => [name, "string"] as const));
  const secrets = checkObject("privateInputs", inputs ?? {}, shape, "badSpec");
  refuseProblems(
    "badSpec",
    required.map((name) => (secrets[name] === "" ? `privateInputs.${name} is empty.` : undefined)),
  );
  return names.length > 0 ? secrets : undefined;
}

/** The secrets after an update. An update without any keeps the old ones, and only a FormResource's can change. */
export function updatedSecrets(settings: Settings, draft: Draft, inputs?: Inputs): Draft["secrets"] {
  if (!inputs) return draft.secrets;
  const secrets = readSecrets(settings, draft, inputs);
  if (formOf(draft.kind).opaque || canonicalJson(secrets) === canonicalJson(draft.secrets)) return secrets;
  throw new Refusal("badSpec", `The secrets of ${describe(draft)} cannot change. Create another version.`);
}
