import { Construct } from "constructs";
import { TakoformResource } from "../core/resource";
import { TakoformResourceProps } from "../core/resource-props";
import { IModuleWorker } from "./module-worker";

export interface WorkerEndpointProps extends TakoformResourceProps {
  /** The worker. Every version that it deploys needs the `fetch` handler. A change replaces the endpoint. */
  readonly worker: IModuleWorker;
}

/**
 * An HTTPS address that the Host assigns to a worker. It follows the active deployment, so it stays the same through
 * promotion and rollback. A worker has one.
 */
export class WorkerEndpoint extends TakoformResource {
  constructor(scope: Construct, id: string, props: WorkerEndpointProps) {
    super(scope, id, "WorkerEndpoint", props);
  }

  /** The DNS name, in lower case with no final dot. Its shape is the Host's business: do not parse or rebuild it. */
  get hostname(): string {
    return this.getStringAttribute("hostname");
  }

  /** Exactly `https://`, the hostname, and `/`. */
  get url(): string {
    return this.getStringAttribute("url");
  }
}
