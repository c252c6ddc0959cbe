import { parseDuration } from "../forms/duration";
import { Form } from "../forms/types";
import { nameProblem, refuseAny, spaceProblem, specProblems } from "../forms/validate";
import { fileListOf, resourceSchema } from "./schema";
import { specOf } from "./state";
import { isUnknown, State, text } from "./values";

const DEFAULT_TIMEOUTS = { create_timeout: "20m", update_timeout: "20m", delete_timeout: "30m" };

export type Timeout = keyof typeof DEFAULT_TIMEOUTS;

/** The longest delay that a timer can take. */
const LONGEST_TIMER = 2 ** 31 - 1;

export function timeoutOf(state: State, name: Timeout): number {
  return Math.min(LONGEST_TIMER, Math.ceil(parseDuration(name, text(state[name]) ?? DEFAULT_TIMEOUTS[name])));
}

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
    ...specProblems(form, specOf(form, config), { isUnknown }),
  ]);
}
