import { randomUUID } from "node:crypto";
import { Answer, Api, unlessAbsent } from "../api";
import { HostError, IncarnationError } from "../errors";
import { Memo } from "../memo";
import { Fence } from "../types";
import { readResource } from "./documents";

/** How long after its answer a read that was started early is still as good as a new one, in milliseconds. */
const FRESH_FOR = 25;

/**
 * A delete names no uid, and a re-created resource counts from 1 again. So every attempt, retries too, reads first,
 * compares the uid, and fences on the revision that it has just seen.
 */
export class Remover {
  private readonly early = new Memo<{ found?: Answer; at: number }>();

  /** `read` makes one attempt at a GET. */
  constructor(
    private readonly api: Api,
    private readonly read: (path: string, signal: AbortSignal) => Promise<Answer | undefined>,
  ) {}

  /** Starts the read for a delete that is expected within one round trip. */
  expect(path: string, signal: AbortSignal): void {
    void this.early.get(path, async () => ({ found: await this.read(path, signal), at: performance.now() }));
  }

  /** Gives the Host's answer to the DELETE, or nothing if the resource was gone already. `sending` runs as it goes out. */
  remove(path: string, fence: Fence, signal: AbortSignal, sending?: () => void): Promise<Answer | undefined> {
    const nonce = randomUUID();
    return this.api.transport.retrier.run(async () => {
      const early = await this.early.take(path)?.catch(() => undefined);
      const found = early && performance.now() - early.at < FRESH_FOR ? early.found : await this.read(path, signal);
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
