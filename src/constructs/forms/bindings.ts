import { IActorNamespace } from "./actor-namespace";
import { IAtLeastOnceQueue } from "./at-least-once-queue";
import { ISQLiteDatabase } from "./database-reference";
import { IDurableWorkflow } from "./durable-workflow";
import { IEdgeKVNamespace } from "./edge-kv-namespace";
import { IModuleWorker } from "./module-worker";
import { IObjectBucket } from "./object-bucket";

/** Puts a resource of the Form EdgeKVNamespace into `env`. */
export interface KvBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IEdgeKVNamespace;
}

/** Puts a resource of the Form ObjectBucket into `env`. */
export interface BucketBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IObjectBucket;
}

/** Puts a resource of the Form SQLiteDatabase into `env`. */
export interface SqliteBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: ISQLiteDatabase;
}

/** Puts a resource of the Form AtLeastOnceQueue into `env`. */
export interface QueueProducerBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IAtLeastOnceQueue;
}

/** Puts a resource of the Form ModuleWorker into `env`. */
export interface ServiceBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IModuleWorker;
}

/** Puts a resource of the Form ActorNamespace into `env`. */
export interface ActorBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IActorNamespace;
}

/** Puts a resource of the Form DurableWorkflow into `env`. */
export interface WorkflowBinding {
  /** Its name in `env`: a JavaScript identifier. */
  readonly name: string;

  /** The resource. */
  readonly resource: IDurableWorkflow;
}

/** A standard service, such as S3, that the Host connects for the Worker. On v1. */
export interface ExternalService {
  /** Its name in `env`, in capitals. */
  readonly name: string;

  /** The protocol as a reverse-DNS name, such as `com.amazonaws.s3`. */
  readonly protocol: string;

  /**
   * Whether the deploy fails on a Host that cannot provide it.
   * @default true
   */
  readonly required?: boolean;
}
