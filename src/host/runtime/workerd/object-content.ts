import type { SizedBytes } from "./bytes";
import { failure, messageOf } from "./failure";

declare const FixedLengthStream: new (length: number) => TransformStream<Uint8Array, Uint8Array>;

class WrongLength extends Error {}

/**
 * Streams an object's content to `write`. A body of the wrong length fails the stream, so it is never stored.
 * `streamFault` is the error code for a body that fails by itself.
 */
export async function writeContent<Result>(
  bytes: SizedBytes,
  streamFault: string,
  write: (stream: ReadableStream<Uint8Array>) => Promise<Result>,
): Promise<Result> {
  const { size } = bytes;
  let fault: Error | undefined;
  const chunks = exactLength(size, bytes.stream(), (error) => {
    const code = error instanceof WrongLength ? "invalid_body" : streamFault;
    return (fault = failure(code, `The body did not deliver ${size} bytes: ${messageOf(error)}`));
  });
  // R2 would not wait for the end of a body of length 0, so check here that the body really is empty.
  if (size === 0) await chunks.next();
  const { readable, writable } = new FixedLengthStream(size);
  ReadableStream.from(chunks)
    .pipeTo(writable)
    .catch(() => undefined);
  return write(readable).catch((error) => Promise.reject(fault ?? error));
}

/** Passes on exactly `size` bytes, or throws. The last chunk waits for the stream's end, in case more bytes follow. */
async function* exactLength(size: number, stream: ReadableStream<Uint8Array>, explain: (error: unknown) => Error) {
  let count = 0;
  let last: Uint8Array | undefined;
  try {
    for await (const chunk of stream) {
      count += chunk.byteLength;
      if (count > size) throw new WrongLength("The stream is longer.");
      if (count < size) yield chunk;
      else if (chunk.byteLength > 0) last = chunk;
    }
    if (count < size) throw new WrongLength("The stream is shorter.");
  } catch (error) {
    throw explain(error);
  }
  if (last) yield last;
}
