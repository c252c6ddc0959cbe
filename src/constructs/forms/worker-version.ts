import { Construct } from "constructs";
import { at, refuseSnakeCase } from "../core/errors";
import { ITakoformReference, referenceByName } from "../core/reference";
import { TakoformResource } from "../core/resource";
import { RevisionProps } from "../core/resource-props";
import {
  ActorBinding,
  BucketBinding,
  KvBinding,
  QueueProducerBinding,
  ServiceBinding,
  SqliteBinding,
  WorkflowBinding,
} from "./bindings";
import { IModuleWorker } from "./module-worker";
import { IStaticAssetBundle } from "./static-asset-bundle";
import { AssetRouting, EnvironmentOptions, Handler, NotFoundHandling } from "./version-options";
import { IWorkerBundle } from "./worker-bundle";

/** A construct of the Form WorkerVersion, or one known by name. */
export interface IWorkerVersion extends ITakoformReference {
  /** Its name on the Host. */
  readonly versionName: string;
}

/** The static files of a version. */
export interface VersionAssets extends AssetRouting {
  /** The files. */
  readonly bundle: IStaticAssetBundle;
}

export interface WorkerVersionProps extends RevisionProps, EnvironmentOptions {
  /** The worker that it is a version of. */
  readonly worker: IModuleWorker;

  /**
   * The code.
   * @default - none, which only v2 allows, and only for a version that just serves assets
   */
  readonly bundle?: IWorkerBundle;

  /** The handlers that the code exports. */
  readonly handlers: Handler[];

  /**
   * Static files.
   * @default - none
   */
  readonly assets?: VersionAssets;

  /**
   * The names of secrets that need none of the options of `secrets`.
   * @default - none
   */
  readonly requiredSensitiveVars?: string[];

  /**
   * KV namespaces.
   * @default - none
   */
  readonly kvBindings?: KvBinding[];

  /**
   * Buckets.
   * @default - none
   */
  readonly bucketBindings?: BucketBinding[];

  /**
   * Databases.
   * @default - none
   */
  readonly sqliteBindings?: SqliteBinding[];

  /**
   * Queues to send to.
   * @default - none
   */
  readonly queueProducerBindings?: QueueProducerBinding[];

  /**
   * Other workers to call. Each needs a deployment that serves `fetch`.
   * @default - none
   */
  readonly serviceBindings?: ServiceBinding[];

  /**
   * Actor namespaces, on v1 and v2.
   * @default - none
   */
  readonly actorBindings?: ActorBinding[];

  /**
   * Workflows, on v1 and v2.
   * @default - none
   */
  readonly workflowBindings?: WorkflowBinding[];
}

/** An immutable snapshot of a worker's code, assets and `env`, named after its content. */
export class WorkerVersion extends TakoformResource implements IWorkerVersion {
  /** Stands for one that this stack does not own, in the space of whatever refers to it. */
  static fromName(scope: Construct, id: string, name: string): IWorkerVersion {
    return referenceByName<IWorkerVersion>(scope, id, "WorkerVersion", name, "versionName");
  }

  constructor(scope: Construct, id: string, props: WorkerVersionProps) {
    const { assets, secrets = [] } = props;
    const filled = {
      ...props,
      assets: assets && {
        bundle: assets.bundle,
        runWorkerFirst: assets.runWorkerFirst ?? false,
        notFoundHandling: assets.notFoundHandling ?? NotFoundHandling.NONE,
      },
      externalServices: props.externalServices?.map(({ name, protocol, required }) => ({
        name,
        service: protocol,
        required,
      })),
      requiredSensitiveVars: [...(props.requiredSensitiveVars ?? []), ...secrets.map(({ name }) => name)],
      secretVariables: Object.fromEntries(secrets.flatMap(({ name, fromEnv }) => (fromEnv ? [[name, fromEnv]] : []))),
      secretVersions: Object.fromEntries(secrets.flatMap(({ name, version }) => (version ? [[name, version]] : []))),
    };
    super(scope, id, "WorkerVersion", filled);
    at(this, () => refuseSnakeCase("secrets", secrets, "Secret"));
  }

  get versionName(): string {
    return this.name;
  }
}
