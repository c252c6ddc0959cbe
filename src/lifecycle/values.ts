import { Attributes } from "../forms/attributes";

/** A value that Terraform will know only during the apply. */
export const UNKNOWN = Symbol("unknown");

/** One resource's configuration, plan or state. Null, unknown and known are three different things. */
export type State = Attributes;

export function isUnknown(value: unknown): boolean {
  return value === UNKNOWN;
}

export function holdsUnknown(value: unknown): boolean {
  return isUnknown(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsUnknown));
}

/** The value if it is a known string. */
export function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function fill(names: readonly string[], value: unknown): State {
  return Object.fromEntries(names.map((name) => [name, value]));
}

export function pick(state: State, names: readonly string[]): State {
  return Object.fromEntries(names.map((name) => [name, state[name] ?? null]));
}
