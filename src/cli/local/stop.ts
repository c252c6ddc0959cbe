import { FROM_WHEEL } from "../wheel";

const PARENT_CHECK_MS = 200;

/** Aborts when this process should stop. */
export function stopSignal(): AbortSignal {
  const stopper = new AbortController();
  const stop = () => stopper.abort();
  process.on("SIGINT", stop).on("SIGTERM", stop);
  // Node resets nohup's ignoring of SIGHUP. nohup also redirects the output, so stop only if stderr is a terminal.
  process.on("SIGHUP", process.stderr.isTTY ? stop : () => {});
  if (FROM_WHEEL) {
    // The Python wrapper cannot forward SIGKILL, so stop when the parent process changes.
    const wrapper = process.ppid;
    setInterval(() => process.ppid === wrapper || stop(), PARENT_CHECK_MS).unref();
  }
  return stopper.signal;
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
}
