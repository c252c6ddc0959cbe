import { Address } from "../client/types";
import { formOf } from "../forms/catalog";
import { Form } from "../forms/types";
import { heldBy, keyOf } from "./holds";
import { IDENTITY_ATTRIBUTES } from "./schema";
import { addressOf, specOf } from "./state";
import { pick, State } from "./values";

/** A planned delete or update, after which a resource no longer holds on to others. */
export interface Release {
  readonly key: string;
  readonly holds: readonly string[];
  /** For a delete, the attributes that say where the resource is. */
  readonly deletes?: State;
}

/** With more steps than this yet to begin, in an order that cannot be known, those are likely to come next. */
const FEW = 4;

export function releaseOf(form: Form, prior: State, deleted: boolean): Release {
  const [address, spec] = [addressOf(form, prior), specOf(form, prior)];
  return {
    key: keyOf(address, spec),
    holds: heldBy(address, spec),
    deletes: deleted ? pick(prior, ["space", "name", ...IDENTITY_ATTRIBUTES]) : undefined,
  };
}

/**
 * Guesses which delete comes next in an apply. Terraform runs a few steps at a time, and the others wait in the order
 * in which they became free to run.
 */
export class Lineup {
  private readonly holds = new Map<string, readonly string[]>();
  /** The deletes that other steps must come before, and that have not begun. */
  private readonly held = new Map<string, { deletes: State; holders: Set<string> }>();
  /** Those of them that are free to run, in order. */
  private readonly free = new Map<string, State>();
  private unordered: number;

  /** `writes` is how many creates and updates the plan has. */
  constructor(releases: readonly Release[], writes: number) {
    for (const { key, holds, deletes } of releases) {
      this.holds.set(key, holds);
      if (deletes) this.held.set(key, { deletes, holders: new Set() });
    }
    for (const { key, holds } of releases) for (const other of holds) this.held.get(other)?.holders.add(key);
    const unheld = [...this.held].filter(([, { holders }]) => holders.size === 0);
    for (const [key] of unheld) this.held.delete(key);
    this.unordered = writes + unheld.length;
  }

  /** Terraform has begun a step: the delete with this key, or else a write. */
  begin(key?: string): void {
    if (key !== undefined && this.held.delete(key)) this.free.delete(key);
    else this.unordered--;
  }

  /** A step has sent its mutation. Gives the deletes that are likely to begin when it is answered. */
  advance(key: string): Address[] {
    const othersWait = this.free.size > 0;
    for (const other of this.holds.get(key) ?? []) {
      const waiting = this.held.get(other);
      if (waiting?.holders.delete(key) && waiting.holders.size === 0) this.free.set(other, waiting.deletes);
    }
    if (this.unordered > FEW) return [];
    const [longestWaiting] = this.free;
    const next = othersWait ? [longestWaiting] : [...this.free];
    for (const [other] of next) this.free.delete(other);
    return next.map(([, state]) => addressOf(formOf(state.form_kind as string), state));
  }
}
