import { asSizedBytes } from "./bytes";
import { failure, messageOf } from "./failure";

declare const FixedLengthStream: new (length: number) => TransformStream<Uint8Array, Uint8Array>;

/** Streams an object's content to `write`. A body of the wrong length fails the stream, so it is never stored. */
export async function writeContent<Result>(
  body: unknown,
  contentLength: number | undefined,
  maxBytes: number,
  write: (stream: ReadableStream<Uint8Array>) => Promise<Result>,
): Promise<Result> {
  const bytes =
    body instanceof ReadableStream ? { size: contentLength ?? NaN, stream: () => body } : asSizedBytes(body);
  if (!bytes) throw new TypeError("The body must be a string, an ArrayBuffer or a ReadableStream.");
  const { size } = bytes;
  if (!Number.isSafeInteger(size) || size < 0 || size !== (contentLength ?? size)) {
    throw failure("invalid_body", "contentLength must be the exact number of bytes, and a stream must have one.");
  }
  if (size > maxBytes) throw failure("value_too_large", `One call writes up to ${maxBytes} bytes.`);

  let fault: Error | undefined;
  const chunks = exactLength(size, bytes.stream(), (error) => {
    return (fault = failure("invalid_body", `The body did not deliver ${size} bytes: ${messageOf(error)}`));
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
      if (count > size) throw new Error("The stream is longer.");
      if (count < size) yield chunk;
      else if (chunk.byteLength > 0) last = chunk;
    }
    if (count < size) throw new Error("The stream is shorter.");
  } catch (error) {
    throw explain(error);
  }
  if (last) yield last;
}
