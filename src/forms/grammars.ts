import { Grammar } from "./types";

export function oneOf(...values: string[]): Grammar {
  return { pattern: { test: (text) => values.includes(text) }, rule: `one of ${values.join(", ")}` };
}

const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";

export const ASSIGNED_HOSTNAME: Grammar = {
  pattern: new RegExp(`^(?=.{1,253}$)${LABEL}(?:\\.${LABEL})+$`),
  rule: "a lower-case DNS name with no final dot",
};

export const HOSTNAME: Grammar = {
  pattern: new RegExp(`^(?=.{1,253}$)(?![\\d.]+$)${LABEL}(?:\\.${LABEL})+\\.?$`, "i"),
  rule: "a DNS name of at most 253 characters with no wildcard, port or scheme, and not an IP address; write other scripts as xn-- labels",
};

export const PROTOCOL: Grammar = {
  pattern: new RegExp(`^(?=.{1,253}$)${LABEL}(?:\\.${LABEL}){2,}$`),
  rule: "a lower-case reverse-DNS name of three labels or more, such as com.amazonaws.s3",
};

export const IDENTIFIER: Grammar = {
  pattern: /^[A-Za-z_$][A-Za-z0-9_$]{0,63}$/,
  rule: "an ASCII JavaScript identifier of at most 64 characters",
};

export const CAPITALS: Grammar = {
  pattern: /^[A-Z][A-Z0-9_]{0,63}$/,
  rule: "a capital letter, then up to 63 capitals, digits or underscores",
};

export const VAR_KEY: Grammar = {
  pattern: /^[A-Za-z][A-Za-z0-9._-]{0,63}$/,
  rule: "an ASCII letter, then up to 63 letters, digits, dots, hyphens or underscores",
};

export const DIGEST: Grammar = { pattern: /^sha256:[0-9a-f]{64}$/, rule: "sha256: and 64 lower-case hex digits" };

export const HEX_DIGEST: Grammar = { pattern: /^[0-9a-f]{64}$/, rule: "64 lower-case hex digits" };

const LOOPBACK = String.raw`http://(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?`;

/** The only origins for which plain HTTP is allowed. */
export const LOOPBACK_ORIGIN = new RegExp(`^${LOOPBACK}$`);

/** HTTPS, or plain HTTP on loopback, where a local Host keeps its store. */
export const ARTIFACT_URL: Grammar = {
  pattern: new RegExp(`^(?=[!-~]{1,8192}$)(?:https://[^/?#@]+|${LOOPBACK})/[^?#]*$`),
  rule: "an ASCII https:// URL with no user, query or fragment",
};

export const DNS_NAME: Grammar = {
  pattern: /^[a-z][a-z0-9-]{0,62}$/,
  rule: "a lower-case letter, then up to 62 lower-case letters, digits or hyphens",
};

export const STRICT_DNS_NAME: Grammar = {
  pattern: /^[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?$/,
  rule: `${DNS_NAME.rule}, not ending in a hyphen`,
};

export const V2_NAME: Grammar = {
  pattern: /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/,
  rule: "an ASCII letter or digit, then up to 127 letters, digits, dots, hyphens or underscores",
};

export const FREE_SPACE: Grammar = {
  pattern: /^(?!\s)[^/\p{Cc}\p{Cs}]{1,255}(?<!\s)$/u,
  rule: "1 to 255 characters with no slash, no control code and no white space at either end",
};

/** Says what is wrong with a value, or nothing if it fits. */
export function grammarProblem(label: string, value: unknown, grammar: Grammar): string | undefined {
  if (typeof value === "string" && grammar.pattern.test(value)) return undefined;
  return `${label} is ${show(value)}. It must be ${grammar.rule}.`;
}

/** A value as it should appear in a message. */
export function show(value: unknown): string {
  const text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "missing");
  return text.length > 300 ? `${text.slice(0, 300)}…` : text;
}
