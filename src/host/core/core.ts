import { LocalArtifact } from "../../forms/artifact";
import { Identity } from "../../forms/types";
import { BundleExports, Runtime } from "../runtime-contract";
import { Settings } from "../settings";
import { Blobs } from "../store/blobs";
import { Store } from "../store/store";
import { Artifacts } from "./artifacts";
import { Deployer } from "./deployer";
import { Locks } from "./locks";
import { Operations } from "./operations";
import { Replays } from "./replays";
import { Resources } from "./resources";

/** The Host behind its wires. */
export class Core {
  readonly locks = new Locks();
  readonly resources: Resources;
  readonly artifacts: Artifacts;
  readonly operations: Operations;
  readonly replays: Replays;
  readonly deployer: Deployer;
  private readonly inspected = new WeakMap<LocalArtifact, BundleExports>();

  constructor(
    readonly store: Store,
    readonly blobs: Blobs,
    readonly runtime: Runtime,
    public settings: Settings,
  ) {
    this.resources = new Resources(this);
    this.artifacts = new Artifacts(this);
    this.operations = new Operations(this);
    this.replays = new Replays(this);
    this.deployer = new Deployer(this);
  }

  supports({ form }: Identity): boolean {
    return !this.settings.unsupportedForms.includes(form.kind);
  }

  /** When a record written at this time expires. */
  retainedUntil(time: number): number {
    return time + this.settings.retentionSeconds * 1000;
  }

  retains(time: number): boolean {
    return this.settings.now() <= this.retainedUntil(time);
  }

  async exportsOf(bundle: LocalArtifact): Promise<BundleExports> {
    const found = this.inspected.get(bundle) ?? (await this.runtime.inspect(bundle));
    this.inspected.set(bundle, found);
    return found;
  }
}
