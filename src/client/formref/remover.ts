import { randomUUID } from "node:crypto";
import { Answer, Api, unlessAbsent } from "../api";
import { HostError, IncarnationError } from "../errors";
import { Fence } from "../types";
import { readResource } from "./documents";
import { EarlyReads } from "./early-reads";

/**
 * A delete names no uid, and a re-created resource counts from 1 again. So every attempt, retries too, reads first,
 * compares the uid, and fences on the revision that it has just seen.
 */
export class Remover {
  /** Each of `reads` is one attempt at a GET. */
  constructor(
    private readonly api: Api,
    private readonly reads: EarlyReads<Answer | undefined>,
  ) {}

  /** Gives the Host's answer to the DELETE, or nothing if the resource was gone already. `sending` runs as it goes out. */
  remove(path: string, fence: Fence, signal: AbortSignal, sending?: () => void): Promise<Answer | undefined> {
    const nonce = randomUUID();
    return this.api.transport.retrier.run(async () => {
      const found = await this.reads.take(path, signal);
      if (!found) return undefined;
      const resource = readResource(found.json, fence);
      if (resource.uid !== fence.uid) throw new IncarnationError(fence.uid, resource);
      const headers = {
        "idempotency-key": `${nonce}.${resource.revision}`,
        "takoform-expected-generation": fence.generation,
        "if-match": `"${resource.revision}"`,
      };
      sending?.();
      return unlessAbsent(this.api.once({ method: "DELETE", path, headers }, signal)).catch(passIfMoved);
    }, signal);
  }
}

/** A teardown moves revisions by itself, so a moved one only calls for another look. */
function passIfMoved(error: unknown): never {
  const moved = error instanceof HostError && error.facts.code === "revision_conflict";
  throw moved ? new HostError({ ...error.facts, passing: true }) : error;
}
