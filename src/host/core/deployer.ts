import pLimit from "p-limit";
import { formOf } from "../../forms/catalog";
import { Refusal } from "../refusal";
import { Runtime } from "../runtime-contract";
import { CurrentSettings } from "../settings";
import { Store, Table } from "../store/store";
import { Artifacts } from "./artifacts";
import { affectsRuntimePlan, runtimePlanOf } from "./plan";
import { Resource } from "./resource";
import { ResourceIndex } from "./resource-index";
import { TAG } from "./tags";

/**
 * Keeps the runtime in step with the stored resources. Changes that arrive while one plan is being applied are batched
 * into the next plan.
 */
export class Deployer {
  /** The uids of deleted resources whose data the runtime has yet to erase. */
  private readonly erasures: Table<true>;
  private readonly oneAtATime = pLimit(1);
  /** Counts the changes that affect the runtime. Starts ahead of `appliedChange`, so that start-up applies a plan. */
  private latestChange = 1;
  private appliedChange = 0;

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
    if (affectsRuntimePlan(kind)) this.latestChange++;
  }

  removed({ kind, uid }: Resource): void {
    if (formOf(kind).holdsData) this.erasures.set(uid, true);
    if (affectsRuntimePlan(kind) || this.resources.tagged(TAG.refersToUid(uid)).length > 0) this.latestChange++;
  }

  /** Resolves once the runtime has every change so far, or at once if changes to `kind` do not affect the runtime. */
  async settled(kind?: string): Promise<void> {
    if (kind !== undefined && !affectsRuntimePlan(kind) && !(formOf(kind).holdsData && this.hasErasures())) return;
    const latestChange = this.latestChange;
    try {
      await this.oneAtATime(() => this.catchUp(latestChange));
    } catch (error) {
      const message = `The change is stored, but the runtime has not taken it: ${(error as Error).message}`;
      this.settings().log(message);
      throw new Refusal("unavailable", message);
    }
  }

  private hasErasures(): boolean {
    return !this.erasures.entries().next().done;
  }

  private async catchUp(neededChange: number): Promise<void> {
    // List the erasures before building the plan, so that the plan cannot use any data that is about to be erased.
    const erasable = Array.from(this.erasures.entries(), ([uid]) => uid);
    const latestChange = this.latestChange;
    if (this.appliedChange < (erasable.length > 0 ? latestChange : neededChange)) {
      await this.runtime.apply(runtimePlanOf(this.resources, this.artifacts));
      this.appliedChange = latestChange;
    }
    for (const uid of erasable) {
      await this.runtime.erase(uid);
      this.erasures.delete(uid);
    }
  }
}
