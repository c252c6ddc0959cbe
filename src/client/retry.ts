import { setTimeout as sleep } from "node:timers/promises";
import { ConnectionError, HostError } from "./errors";

/** In milliseconds. */
export interface Timing {
  /** One attempt at one request. An upload gets more, by its size. */
  readonly attempt: number;
  /** The first pause between attempts or polls. Each later one may be twice as long. */
  readonly firstPause: number;
  readonly longestPause: number;
  /** How long a retryable fault may last. */
  readonly patience: number;
  /** How long a fault may last while the Host has not answered at all yet. */
  readonly firstContact: number;
  /** How long a deploy waits for the delete of a replaced v2 version. A delete that takes longer is waiting for a drain. */
  readonly drainGrace: number;
}

export const TIMING: Timing = {
  attempt: 30_000,
  firstPause: 100,
  longestPause: 5000,
  patience: 120_000,
  firstContact: 3000,
  drainGrace: 3000,
};

/** Exponential backoff with full jitter. */
export function backoff(timing: Timing, attempt: number): number {
  return Math.random() * Math.min(timing.longestPause, timing.firstPause * 2 ** attempt);
}

/** Retries retryable faults. One Retrier serves all requests to a server, so that they back off and give up together. */
export class Retrier {
  private contacted = false;
  private failingSince = Infinity;
  private quietUntil = 0;

  constructor(private readonly timing: Timing) {}

  /** Notes that the server answered, and for how long it asked to be left alone. */
  heard(retryAfterMs = 0): void {
    this.contacted = true;
    this.quietUntil = Math.max(this.quietUntil, Date.now() + retryAfterMs);
  }

  /** `until` is the last moment, in epoch milliseconds, at which an attempt may start. */
  async run<T>(action: () => Promise<T>, signal: AbortSignal, until = Infinity): Promise<T> {
    let since = Infinity;
    let pause = this.quietUntil - Date.now();
    for (let attempt = 0; ; attempt++) {
      if (pause > 0) await sleep(Math.min(pause, this.timing.patience), undefined, { signal });
      try {
        const result = await action();
        this.failingSince = Infinity;
        return result;
      } catch (error) {
        if (!isRetryable(error)) {
          // A refusal shows, as well as a success does, that the server is back.
          if (error instanceof HostError) this.failingSince = Infinity;
          throw error;
        }
        const now = Date.now();
        this.failingSince = Math.min(this.failingSince, now);
        since = Math.min(since, this.failingSince);
        pause = Math.max(0, this.quietUntil - now) + backoff(this.timing, attempt);
        const patience = this.contacted ? this.timing.patience : this.timing.firstContact;
        if (now + pause > Math.min(until, since + patience)) throw error;
      }
    }
  }
}

function isRetryable(error: unknown): boolean {
  return error instanceof HostError
    ? error.facts.retryable === true
    : error instanceof ConnectionError && error.retryable;
}
