import { Spec } from "../../forms/types";
import { Table } from "../store/store";
import { Address, Resource, weightsOf } from "./resource";
import { TAG } from "./tags";

/** Read-only look-ups of the stored resources. */
export class ResourceIndex {
  constructor(protected readonly table: Table<Resource>) {}

  get(uid: unknown): Resource | undefined {
    return typeof uid === "string" ? this.table.get(uid) : undefined;
  }

  at(address: Address): Resource | undefined {
    return this.tagged(TAG.address(address))[0];
  }

  all(): Resource[] {
    return Array.from(this.table.entries(), ([, resource]) => resource);
  }

  tagged(tag: string): Resource[] {
    return this.table.tagged(tag);
  }

  deploymentOf(worker: unknown): Resource | undefined {
    return this.tagged(TAG.ownedBy("WorkerDeployment", worker))[0];
  }

  /** The versions that a deployment's spec lists, leaving out any that no longer exist. */
  versionsOf(deployment: Spec): Resource[] {
    return weightsOf(deployment).flatMap(({ workerVersion }) => this.get(workerVersion) ?? []);
  }
}
