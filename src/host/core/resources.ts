import { formOf } from "../../forms/catalog";
import { canonicalJson } from "../../forms/json";
import { Spec } from "../../forms/types";
import { Table } from "../store/store";
import type { Core } from "./core";
import { readinessOf } from "./readiness";
import { Address, Draft, namedSpec, Resource, weightsOf } from "./resource";
import { TAG, tagsOf } from "./tags";

/** The stored resources. A write also renews the readiness, and so the revision, of each resource that follows from it. */
export class Resources {
  private readonly table: Table<Resource>;

  constructor(private readonly core: Core) {
    this.table = core.store.table<Resource>("resources", tagsOf);
  }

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
    return this.tagged(TAG.on("WorkerDeployment", worker))[0];
  }

  /** The versions that a deployment's spec weights, less any that have vanished. */
  versionsOf(deployment: Spec): Resource[] {
    return weightsOf(deployment).flatMap(({ workerVersion }) => this.get(workerVersion) ?? []);
  }

  put(draft: Draft): Resource {
    return this.core.store.transaction(() => {
      const old = this.get(draft.uid);
      const resource = this.render(draft);
      this.table.set(resource.uid, resource);
      this.renewFollowers(resource, !old);
      if (resource.live !== old?.live || resource.hostname !== old?.hostname) this.core.deployer.changed(resource);
      return resource;
    });
  }

  /** Removes a resource and its data, whatever refers to it. */
  remove(resource: Resource): void {
    this.core.store.transaction(() => {
      this.table.delete(resource.uid);
      this.renewFollowers(resource, true);
      this.core.deployer.removed(resource);
    });
  }

  private render(draft: Draft): Resource {
    const old = this.get(draft.uid);
    const readiness = readinessOf(this.core, draft);
    const readinessSince = old?.readiness.reason === readiness.reason ? old.readinessSince : this.core.settings.now();
    const next = { ...draft, readiness, readinessSince, revision: old?.revision ?? 1 };
    return old && representation(old) !== representation(next) ? { ...next, revision: old.revision + 1 } : next;
  }

  private renewFollowers(resource: Resource, cameOrWent: boolean): void {
    const { worker } = resource.spec;
    const deploys = formOf(resource.kind).role === "deployment";
    const followers = new Set([
      ...(cameOrWent ? this.tagged(TAG.names(resource)) : []),
      ...(deploys ? [this.get(worker) ?? [], this.tagged(TAG.runsOn(worker))].flat() : []),
      ...this.tagged(TAG.on("SQLiteMigrationApplication", resource.uid)),
    ]);
    for (const follower of followers) {
      const renewed = this.render(follower);
      if (renewed.revision !== follower.revision) this.table.set(renewed.uid, renewed);
    }
  }
}

function representation(resource: Resource): string {
  return canonicalJson([resource.generation, namedSpec(resource), resource.readiness, resource.hostname ?? null]);
}
