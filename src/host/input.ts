import { show } from "../forms/grammars";
import { isRecord, MAX_JSON_DEPTH, parseJson } from "../forms/json";
import { Reason, Refusal } from "./refusal";

/** Passes a stream of bytes through, and throws at the first chunk that exceeds the limit. */
export async function* limitBytes(
  limit: number,
  bytes: AsyncIterable<Uint8Array>,
  reason: Reason,
): AsyncIterable<Uint8Array> {
  let total = 0;
  for await (const chunk of bytes) {
    total += chunk.length;
    if (total > limit) throw new Refusal(reason, `The body is longer than the limit of ${limit} bytes.`);
    yield chunk;
  }
}

/** Parses I-JSON (RFC 7493). The error quotes none of the text, since the text may hold secrets. */
export function decodeJson(label: string, bytes: Uint8Array, reason: Reason): unknown {
  try {
    const value = parseJson(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes));
    if (isInteroperable(value)) return value;
  } catch {
    // Refused below.
  }
  throw new Refusal(
    reason,
    `${label} must be JSON in UTF-8, with no member twice, no infinite number, no half of a surrogate pair ` +
      `and at most ${MAX_JSON_DEPTH} levels.`,
  );
}

function isInteroperable(value: unknown): boolean {
  if (typeof value === "string") return !/\p{Cs}/u.test(value);
  if (typeof value === "number") return Number.isFinite(value);
  return typeof value !== "object" || value === null || Object.entries(value).flat().every(isInteroperable);
}

interface Types {
  string: string;
  number: number;
  object: Record<string, unknown>;
  array: unknown[];
}

const TYPE_TESTS: Record<keyof Types, (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  number: (value) => typeof value === "number",
  object: isRecord,
  array: Array.isArray,
};

/** Each member's type. A question mark makes it optional. */
export type Shape = Readonly<Record<string, keyof Types | `${keyof Types}?`>>;

export type Shaped<S extends Shape> = {
  [Name in keyof S]: S[Name] extends `${infer Type extends keyof Types}?`
    ? Types[Type] | undefined
    : Types[S[Name] & keyof Types];
};

/** Checks that an object has the given members and no others. */
export function checkObject<const S extends Shape>(
  label: string,
  value: unknown,
  shape: S,
  reason: Reason = "badRequest",
): Shaped<S> {
  if (!isRecord(value)) throw new Refusal(reason, `${label} must be an object.`);
  const unknownName = Object.keys(value).find((name) => !Object.hasOwn(shape, name));
  if (unknownName !== undefined) throw new Refusal(reason, `${label} has the unknown member ${show(unknownName)}.`);
  for (const [name, declared] of Object.entries(shape)) {
    const type = declared.replace("?", "") as keyof Types;
    const omitted = declared !== type && value[name] === undefined;
    if (!omitted && !TYPE_TESTS[type](value[name]))
      throw new Refusal(reason, `${label} needs ${name} as a JSON ${type}.`);
  }
  return value as Shaped<S>;
}
