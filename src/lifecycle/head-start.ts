import pLimit from "p-limit";
import { unattended } from "../client/memo";
import { Address } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { references } from "../forms/spec";
import { Form, Spec } from "../forms/types";
import { Declaration } from "./declared";
import { keyOf } from "./holds";
import { Lineup } from "./lineup";
import { payloadOf } from "./payload";
import type { Session } from "./session";
import { addressOf, fenceOf, specOf } from "./state";
import { holdsUnknown, State } from "./values";

/** Terraform takes ten steps a round trip, and an upload needs three round trips. More would only delay the first steps. */
const AHEAD = 30;

/**
 * Uploads, prepares and reads for the steps of an approved plan, while Terraform is still at earlier ones. It changes no
 * resource, and a wrong guess costs a request.
 */
export class HeadStart {
  private readonly limit = pLimit(AHEAD);
  private readonly begun = new Set<unknown>();
  private needsReferences = false;
  private lineup?: Lineup;

  constructor(private readonly session: Session) {}

  /** Terraform has begun to create or update this resource. The first call starts the work for all the others. */
  beginWrite(planned: State): void {
    this.begin();
    const first = this.begun.size === 0;
    this.begun.add(planned.construct_path);
    if (!first) return;
    const steps = this.session.notes.forApply().steps.flatMap((step) => {
      const declaration = this.session.declarations.of(step);
      return declaration ? [{ step, declaration }] : [];
    });
    const provider = steps.length > 0 && this.session.declarations.of(planned)?.provider;
    const own = steps.filter(({ declaration }) => declaration.provider === provider);
    // An upload takes three round trips, and a review one.
    own.sort((a, b) => Number(!a.declaration.form.artifact) - Number(!b.declaration.form.artifact));
    for (const { step, declaration } of own) void unattended(this.limit(() => this.anticipate(declaration, step)));
  }

  beginDelete(form: Form, prior: State): void {
    this.begin(keyOf(addressOf(form, prior), specOf(form, prior)));
  }

  /** The update or delete of a resource that had this spec is going out. */
  sending(address: Address, was: Spec): void {
    for (const next of this.lineup?.advance(keyOf(address, was)) ?? []) {
      // An early read may be a moment old when it is used, and data is not staked on that.
      if (!next.identity.form.holdsData) this.session.wire(next).expectDelete?.(next);
    }
  }

  private begin(deleted?: string): void {
    const { releases, steps } = this.session.notes.forApply();
    (this.lineup ??= new Lineup(releases, steps.length)).begin(deleted);
  }

  private async anticipate({ form, config, space, name }: Declaration, step: State): Promise<void> {
    const { session } = this;
    const fence = isUpdatable(form) ? fenceOf(form, step) : undefined;
    const identity = fence?.identity ?? (await session.client.identityFor(form));
    const address = fence ?? (space && name ? { identity, space, name } : undefined);
    if (!address || this.begun.has(step.construct_path) || holdsUnknown(specOf(form, config))) return;

    const { spec, precede } = payloadOf(session, identity, { ...config, space });
    const refers = references(form, spec).length > 0;
    const review =
      refers && this.needsReferences ? undefined : session.wire(address).anticipate?.({ ...address, spec }, fence);
    await Promise.all([
      // A Host may review a spec only once what it refers to exists.
      review?.catch(() => (this.needsReferences ||= refers)),
      form.artifact && precede({ signal: session.client.signal }),
    ]);
  }
}
