import { LONGEST_TIMER, parseDuration } from "../forms/duration";
import { State, text } from "./values";

export const DEFAULT_TIMEOUTS = { create_timeout: "20m", update_timeout: "20m", delete_timeout: "30m" };

export type Timeout = keyof typeof DEFAULT_TIMEOUTS;

export function timeoutOf(state: State, name: Timeout): number {
  return Math.min(LONGEST_TIMER, Math.ceil(parseDuration(name, text(state[name]) ?? DEFAULT_TIMEOUTS[name])));
}
