import pLimit from "p-limit";
import { CONNECTIONS } from "./connections";

/** Reading ahead leaves some connections for the requests that Terraform is waiting on. */
export const READS_AT_ONCE = CONNECTIONS - 10;

/** These share the uplink, and each has a time limit. */
export const UPLOADS_AT_ONCE = 40;

/** Runs a task for each item under a shared limit, and starts no more once one has failed. */
export async function concurrently<T>(
  limit: pLimit.Limit,
  items: readonly T[],
  task: (item: T) => Promise<unknown>,
): Promise<void> {
  let failed = false;
  const guarded = (item: T) =>
    failed
      ? undefined
      : task(item).catch((error: unknown) => {
          failed = true;
          throw error;
        });
  await Promise.all(items.map((item) => limit(guarded, item)));
}
