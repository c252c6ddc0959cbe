import { formOf } from "../../forms/catalog";
import { CurrentSettings } from "../settings";
import { Store, Table } from "../store/store";
import { describe, Resource, weightsOf } from "./resource";

interface Drain {
  readonly version: string;
  readonly deployment: string;
  readonly since: number;
}

/** Tracks the versions that a deployment has stopped weighting, which cannot be deleted for `drainSeconds`. */
export class Drains {
  private readonly table: Table<Drain>;

  constructor(
    store: Store,
    private readonly settings: CurrentSettings,
  ) {
    this.table = store.table<Drain>("drains", ({ deployment }) => [deployment]);
  }

  /** Starts the drains that a change causes. `resource` has the new `spec`, and the old one as `live`. */
  changed({ kind, uid, spec, live }: Resource): void {
    const { drainSeconds, now } = this.settings();
    if (drainSeconds === 0 || formOf(kind).role !== "deployment" || !live) return;
    const kept = weightsOf(spec).map(({ workerVersion }) => workerVersion);
    for (const { workerVersion: version } of weightsOf(live)) {
      if (!kept.includes(version)) this.table.set(version, { version, deployment: uid, since: now() });
    }
  }

  /** Deleting a deployment cancels whatever its versions still run, so it ends their drains and starts none. */
  deleted({ uid }: Resource): void {
    if (this.table.get(uid)) this.table.delete(uid);
    for (const { version } of this.table.tagged(uid)) this.table.delete(version);
  }

  /** Says why a draining version cannot be deleted yet. Undefined for any resource that is not draining. */
  problem(resource: Resource): string | undefined {
    const { drainSeconds, now } = this.settings();
    const drain = this.table.get(resource.uid);
    const end = drain && drain.since + drainSeconds * 1000;
    if (end === undefined || now() >= end) return undefined;
    return `${describe(resource)} drains for ${drainSeconds} s after it was taken out of traffic.`;
  }
}
