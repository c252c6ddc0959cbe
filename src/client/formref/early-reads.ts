import { unattended } from "../memo";

/** How long after its answer a read that was started early is still as good as a new one, in milliseconds. */
const FRESH_FOR = 25;

/** Past this delay, Terraform is what an apply waits for, and a read cannot be timed to be fresh. */
const LONGEST_DELAY = 250;

interface Expected<T> {
  readonly since: number;
  readonly timer?: NodeJS.Timeout;
  answer?: Promise<{ value: T; at: number }>;
}

/**
 * Reads that are timed to be answered just as they are needed. Terraform saves state between two steps, which takes
 * longer for a larger stack, so the notice that a read gets is learnt as it goes.
 */
export class EarlyReads<T> {
  private readonly expected = new Map<string, Expected<T>>();
  private notice = 0;
  private roundTrip = 0;

  constructor(private readonly read: (path: string, signal: AbortSignal) => Promise<T>) {}

  expect(path: string, signal: AbortSignal): void {
    const start = () => (expected.answer = unattended(this.timed(path, signal)));
    const delay = Math.max(0, this.notice - this.roundTrip);
    const timer = delay > LONGEST_DELAY ? undefined : setTimeout(start, delay).unref();
    const expected: Expected<T> = { since: performance.now(), timer };
    this.expected.set(path, expected);
  }

  /** The answer to the early read if that is fresh, and else to a new one. No answer is given twice. */
  async take(path: string, signal: AbortSignal): Promise<T> {
    const expected = this.expected.get(path);
    this.expected.delete(path);
    clearTimeout(expected?.timer);
    if (expected) this.notice = (this.notice + performance.now() - expected.since) / 2;
    const early = await expected?.answer?.catch(() => undefined);
    return (early && performance.now() - early.at < FRESH_FOR ? early : await this.timed(path, signal)).value;
  }

  private async timed(path: string, signal: AbortSignal): Promise<{ value: T; at: number }> {
    const began = performance.now();
    const value = await this.read(path, signal);
    const at = performance.now();
    this.roundTrip = at - began;
    return { value, at };
  }
}
