import { setTimeout as sleep } from "node:timers/promises";
import { backoff, Timing } from "./retry";

/** The longest that a Host's Retry-After may hold back a poll. */
const LONGEST_POLL_PAUSE = 60_000;

/** Pauses before a poll: for as long as the Host asked, or else a growing, jittered time. */
export function pollPause(timing: Timing, attempt: number, signal: AbortSignal, retryAfterMs?: number): Promise<void> {
  const pause = retryAfterMs ? Math.min(retryAfterMs, LONGEST_POLL_PAUSE) : backoff(timing, attempt);
  return sleep(pause, undefined, { signal });
}
