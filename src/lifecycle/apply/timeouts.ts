import { setMaxListeners } from "node:events";
import { LONGEST_TIMER, parseDuration } from "../../forms/duration";
import { propName } from "../diagnostics";
import { State, text } from "../values";

export const DEFAULT_TIMEOUTS = { create_timeout: "20m", update_timeout: "20m", delete_timeout: "30m" };

export type Timeout = keyof typeof DEFAULT_TIMEOUTS;

/** In milliseconds. */
export function timeoutOf(state: State, timeout: Timeout): number {
  const duration = parseDuration(propName(timeout, state), text(state[timeout]) ?? DEFAULT_TIMEOUTS[timeout]);
  return Math.min(LONGEST_TIMER, Math.ceil(duration));
}

/** Runs a task with a signal that aborts at one of a resource's timeouts, or when `stopped` does. */
export async function withTimeout<T>(
  stopped: AbortSignal,
  state: State,
  timeout: Timeout,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const message = `The Host did not finish within ${propName(timeout, state)}. Deploy again, or raise that limit.`;
  const timer = setTimeout(() => deadline.abort(new Error(message)), timeoutOf(state, timeout));
  const signal = AbortSignal.any([stopped, deadline.signal]);
  setMaxListeners(0, signal);
  return task(signal).finally(() => clearTimeout(timer));
}
