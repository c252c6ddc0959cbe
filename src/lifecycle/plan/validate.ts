import { Form } from "../../forms/types";
import { nameProblem, refuseAny, spaceProblem, specProblems } from "../../forms/validate";
import { fileListOf, resourceSchema } from "../schema";
import { specOf } from "../state";
import { DEFAULT_TIMEOUTS, Timeout, timeoutOf } from "../apply/timeouts";
import { isUnknown, State, text, UNKNOWN } from "../values";

/** Refuses a configuration that no Host would accept. */
export function validateConfig(form: Form, config: State): void {
  for (const name of Object.keys(DEFAULT_TIMEOUTS)) timeoutOf(config, name as Timeout);
  const given = (...names: string[]) => names.some((name) => (config[name] ?? null) !== null);
  const { list } = fileListOf(form);
  const outputs = Object.entries(resourceSchema(form)).filter(([, { optional, required }]) => !optional && !required);
  refuseAny([
    ...outputs.map(([name]) =>
      given(name) ? `${name} is an output, which only the Host sets. Remove it.` : undefined,
    ),
    text(config.name) === undefined ? undefined : nameProblem("name", config.name),
    text(config.space) === undefined ? undefined : spaceProblem("space", config.space),
    given("name", "default_name", "revision_owner")
      ? undefined
      : `Set name${form.role === "revision" ? " or revision_owner" : ""}.`,
    !form.artifact || given("manifest_digest", "artifact", list)
      ? undefined
      : `Set ${list}, manifest_digest or artifact.`,
    ...specProblems(form, specOf(form, config.rollout ? { ...config, versions: UNKNOWN } : config), { isUnknown }),
  ]);
}
