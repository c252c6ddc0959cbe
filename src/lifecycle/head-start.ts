import pLimit from "p-limit";
import { BULK_CONCURRENCY } from "../client/concurrently";
import { unattended } from "../client/memo";
import { Address } from "../client/types";
import { isUpdatable } from "../forms/catalog";
import { references } from "../forms/spec";
import { Spec } from "../forms/types";
import { Declaration } from "./declared";
import { payloadOf } from "./payload";
import type { Session } from "./session";
import { fenceOf, specOf } from "./state";
import { targetsOf } from "./targets";
import { holdsUnknown, State } from "./values";

/** With more mutations than this under way, Terraform is likely to have others queued. */
const QUIET = 4;

/**
 * Uploads and prepares for the steps of an approved plan, while Terraform is still at earlier ones. It changes no
 * resource, and a wrong guess costs a request.
 */
export class HeadStart {
  private readonly limit = pLimit(BULK_CONCURRENCY);
  private readonly begun = new Set<unknown>();
  private needsReferences = false;

  constructor(private readonly session: Session) {}

  /** Terraform has begun to apply this resource. The first call starts the work for all the others. */
  begin(planned: State): void {
    this.begun.add(planned.construct_path);
    const steps = this.session.notes.takeSteps().flatMap((step) => {
      const declaration = this.session.declarations.of(step);
      return declaration ? [{ step, declaration }] : [];
    });
    const provider = steps.length > 0 && this.session.declarations.of(planned)?.provider;
    const own = steps.filter(({ declaration }) => declaration.provider === provider);
    // An upload takes three round trips, and a review one.
    own.sort((a, b) => Number(!a.declaration.form.artifact) - Number(!b.declaration.form.artifact));
    for (const { step, declaration } of own) void unattended(this.limit(() => this.anticipate(declaration, step)));
  }

  /** The revisions that a resource stops using, if Terraform has the room to delete them at once. */
  freedBy(address: Address, was: Spec, now: Spec = {}): Address[] {
    if (this.session.running > QUIET) return [];
    const kept = references(address.identity.form, now).map(({ name }) => name);
    return targetsOf(address, was).filter(
      ({ identity, name }) => identity.form.role === "revision" && !kept.includes(name),
    );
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
