import pLimit from "p-limit";
import { formOf } from "../../forms/catalog";
import { Refusal } from "../refusal";
import { Runtime } from "../runtime-contract";
import { CurrentSettings } from "../settings";
import { Store, Table } from "../store/store";
import { Artifacts } from "./artifacts";
import { isPlanned, planOf } from "./plan";
import { Resource } from "./resource";
import { ResourceIndex } from "./resource-index";
import { TAG } from "./tags";

/** Makes the runtime follow the store. The changes that arrive while it applies one plan share the next. */
export class Deployer {
  /** The uids of deleted resources whose data is still to go. */
  private readonly erasures: Table<true>;
  private readonly inTurn = pLimit(1);
  private wanted = 1;
  private applied = 0;

  constructor(
    store: Store,
    private readonly runtime: Runtime,
    private readonly resources: ResourceIndex,
    private readonly artifacts: Artifacts,
    private readonly settings: CurrentSettings,
  ) {
    this.erasures = store.table<true>("erasures");
  }

  changed({ kind }: Resource): void {
    if (isPlanned(kind)) this.wanted++;
  }

  removed({ kind, uid }: Resource): void {
    if (formOf(kind).holdsData) this.erasures.set(uid, true);
    if (isPlanned(kind) || this.resources.tagged(TAG.holds(uid)).length > 0) this.wanted++;
  }

  /** Resolves once the runtime follows every change so far, or at once if those of `kind` never concern it. */
  async settled(kind?: string): Promise<void> {
    if (kind !== undefined && !isPlanned(kind) && !(formOf(kind).holdsData && this.hasErasures())) return;
    const wanted = this.wanted;
    try {
      await this.inTurn(() => this.catchUp(wanted));
    } catch (error) {
      const message = `The change is stored, but the runtime has not taken it: ${(error as Error).message}`;
      this.settings().log(message);
      throw new Refusal("unavailable", message);
    }
  }

  private hasErasures(): boolean {
    return !this.erasures.entries().next().done;
  }

  private async catchUp(needed: number): Promise<void> {
    // Taken before the plan, which therefore uses none of them.
    const erasable = Array.from(this.erasures.entries(), ([uid]) => uid);
    const wanted = this.wanted;
    if (this.applied < (erasable.length > 0 ? wanted : needed)) {
      await this.runtime.apply(planOf(this.resources, this.artifacts));
      this.applied = wanted;
    }
    for (const uid of erasable) {
      await this.runtime.erase(uid);
      this.erasures.delete(uid);
    }
  }
}
