import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { visit } from "jsonc-parser";

export const MAX_JSON_DEPTH = 32;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses JSON as the protocol demands: no member twice, and no nesting past MAX_JSON_DEPTH. */
export function parseJson(text: string): unknown {
  const open: Set<string>[] = [];
  const enter = () => {
    if (open.push(new Set()) > MAX_JSON_DEPTH) throw new SyntaxError(`nested more than ${MAX_JSON_DEPTH} levels deep`);
  };
  const leave = () => void open.pop();
  const value: unknown = JSON.parse(text);
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key) {
      const keys = open[open.length - 1];
      if (keys.has(key)) throw new SyntaxError(`the member ${JSON.stringify(key)} appears twice`);
      keys.add(key);
    },
  });
  return value;
}

/** The RFC 8785 form of a value. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? "null";
}

/** Rewrites the matching characters of JSON text as \u escapes. The text still parses to the same value. */
export function escapeJson(text: string, characters: RegExp): string {
  return text.replace(characters, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Canonical JSON with non-ASCII characters escaped, since Terraform would rewrite them to Unicode form NFC. */
export function asciiJson(value: unknown): string {
  return escapeJson(canonicalJson(value), /[\u007f-\uffff]/g);
}

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
