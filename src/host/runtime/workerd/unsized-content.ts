import { env } from "cloudflare:workers";
import type { SizedBytes } from "./bytes";
import { failure } from "./failure";

const PIECE_BYTES = 8 * 1024 * 1024;

/**
 * Gives `use` the bytes of a stream of unknown length. R2 needs a length before the first byte, so all but the last
 * piece wait in R2, under keys that belong to no bucket. Reading stops just past `maxBytes`, which `use` must refuse.
 */
export async function withMeasured<Result>(
  body: ReadableStream<Uint8Array>,
  maxBytes: number,
  use: (bytes: SizedBytes) => Promise<Result>,
): Promise<Result> {
  const keys: string[] = [];
  let held: Uint8Array[] = [];
  let [size, stored] = [0, 0];
  async function* pieces() {
    for (const key of keys) yield* (await env.OBJECTS.get(key, {}))!.body!;
    yield* held;
  }
  try {
    try {
      for await (const chunk of body) {
        held.push(chunk);
        if ((size += chunk.byteLength) > maxBytes) break;
        if (size - stored < PIECE_BYTES) continue;
        keys.push(`unsized-${crypto.randomUUID()}`);
        await env.OBJECTS.put(keys[keys.length - 1], new Blob(held).stream(), {});
        [held, stored] = [[], size];
      }
    } catch {
      throw failure("backend_unavailable", "The body failed before its end, so nothing was stored.");
    }
    return await use({ size, stream: () => ReadableStream.from(pieces()) });
  } finally {
    if (keys.length > 0) await env.OBJECTS.delete(keys);
  }
}
