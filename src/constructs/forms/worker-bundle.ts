import { Construct } from "constructs";
import { ITakoformReference, referenceByName } from "../core/reference";
import { TakoformResource } from "../core/resource";
import { Code } from "../files/code";
import { ArtifactProps } from "./artifact-props";

/** A construct of the Form WorkerBundle, or one known by name. */
export interface IWorkerBundle extends ITakoformReference {
  /** Its name on the Host. */
  readonly bundleName: string;
}

export interface WorkerBundleProps extends ArtifactProps {
  /**
   * The code to send.
   * @default - manifestDigest or artifact names it
   */
  readonly code?: Code;
}

/** A Worker's modules, immutable and named after their content. */
export class WorkerBundle extends TakoformResource implements IWorkerBundle {
  /** Stands for one that this stack does not own, in the space of whatever refers to it. */
  static fromName(scope: Construct, id: string, name: string): IWorkerBundle {
    return referenceByName<IWorkerBundle>(scope, id, "WorkerBundle", name, "bundleName");
  }

  constructor(scope: Construct, id: string, props: WorkerBundleProps) {
    const { code } = props;
    const filled = { ...props, loadFiles: code && ((self: Construct) => code._load(self)) };
    super(scope, id, "WorkerBundle", filled);
  }

  get bundleName(): string {
    return this.name;
  }
}
