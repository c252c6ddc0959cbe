/** A call between isolates carries 32 MiB at most, so large arguments travel as streams. */
const LARGE = 4 * 1024 * 1024;

/** Bytes whose number is known before they are read. */
export interface Sized {
  readonly size: number;
  stream(): ReadableStream<Uint8Array>;
}

/** Prepares an argument of a binding's method for the call to the supervisor. */
export function transferable(value: unknown): unknown {
  const large = typeof value === "string" ? value.length > LARGE : isBinary(value) && value.byteLength > LARGE;
  if (!large) return detached(value);
  const blob = new Blob([value as string | ArrayBuffer]);
  return { size: blob.size, largeBytes: blob.stream() };
}

/** A view would take its whole buffer along. */
function detached(value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength);
  if (Array.isArray(value)) return value.map(detached);
  return isPlain(value) && "body" in value ? { ...value, body: detached(value.body) } : value;
}

/** Reads what `transferable` made of a string, buffer or view. */
export function sized(value: unknown): Sized | undefined {
  if (typeof value === "string" || value instanceof ArrayBuffer) return new Blob([value]);
  if (!isPlain(value)) return undefined;
  const { size, largeBytes } = value;
  return typeof size === "number" && largeBytes instanceof ReadableStream
    ? { size, stream: () => largeBytes }
    : undefined;
}

export function readAll(bytes: Sized): Promise<ArrayBuffer> {
  return new Response(bytes.stream()).arrayBuffer();
}

export function utf8Length(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function isBinary(value: unknown): value is ArrayBuffer | ArrayBufferView {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}
