import { FROM_WHEEL } from "../wheel";

const PARENT_CHECK_MS = 200;

/** Aborts when this process should stop. */
export function stopSignal(): AbortSignal {
  const stopper = new AbortController();
  const stop = () => stopper.abort();
  process.on("SIGINT", stop).on("SIGTERM", stop);
  // A reader of the settings or the logs may leave early, as `head` does.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  if (FROM_WHEEL) {
    // The wrapper dies of SIGTERM without passing it on.
    const wrapper = process.ppid;
    setInterval(() => process.ppid === wrapper || stop(), PARENT_CHECK_MS).unref();
  }
  return stopper.signal;
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
}
