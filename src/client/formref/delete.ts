import { randomUUID } from "node:crypto";
import { Answer, Api, unlessAbsent } from "../api";
import { HostError, UidMismatchError } from "../errors";
import { Fence } from "../types";
import { readResource } from "./documents";

/**
 * Deletes a resource, and gives the Host's answer, or nothing if the resource was gone already. Before v2 a DELETE names
 * no uid, and a re-created resource counts its generations from 1 again. So every attempt, retries too, first reads the
 * resource, compares its uid, and fences on the revision that it has just seen.
 */
export function deleteExactly(api: Api, path: string, fence: Fence, signal: AbortSignal): Promise<Answer | undefined> {
  const nonce = randomUUID();
  return api.transport.retrier.run(async () => {
    const found = await unlessAbsent(api.once({ method: "GET", path }, signal));
    if (!found) return undefined;
    const resource = readResource(found.json, fence);
    if (resource.uid !== fence.uid) throw new UidMismatchError(fence.uid, resource);
    const headers = {
      "idempotency-key": `${nonce}.${resource.revision}`,
      "takoform-expected-generation": fence.generation,
      "if-match": `"${resource.revision}"`,
    };
    return unlessAbsent(api.once({ method: "DELETE", path, headers }, signal)).catch(retryRevisionConflict);
  }, signal);
}

/** Deleting one resource changes the revisions of its neighbours, so a revision conflict only calls for another read. */
function retryRevisionConflict(error: unknown): never {
  const moved = error instanceof HostError && error.facts.code === "revision_conflict";
  throw moved ? new HostError({ ...error.facts, retryable: true }) : error;
}
