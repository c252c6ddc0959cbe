import type { ExecutionContext } from "../../../../types/worker";
import { failure } from "./failure";
import { logUncaught } from "./guest-console";

/** Runs a handler with a `ctx` that expires once the handler and its tasks have settled. */
export async function withContext<Result>(
  keepAlive: (task: Promise<unknown>) => void,
  expires: boolean,
  handler: (ctx: ExecutionContext) => Result,
): Promise<Awaited<Result>> {
  let unsettled = 1;
  const isCurrent = currentRequest();
  const waitUntil = (task: Promise<unknown>) => {
    // A response that is still streaming keeps its request current after the handler has returned.
    if (expires && unsettled === 0 && !isCurrent()) {
      throw failure("context_expired", "This ctx belongs to an event that has ended. Use the current handler's ctx.");
    }
    unsettled++;
    keepAlive(
      Promise.resolve(task)
        .catch(logUncaught)
        .finally(() => unsettled--),
    );
  };
  try {
    return await handler({ waitUntil });
  } finally {
    unsettled--;
  }
}

/** Returns a test of whether code is running for the same request as now. workerd lets no other request use a body. */
function currentRequest(): () => boolean {
  const owned = new Response("-");
  return () => {
    try {
      return Boolean(owned.clone());
    } catch {
      return false;
    }
  };
}
