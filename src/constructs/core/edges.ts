import { deploymentsNeeded } from "../../forms/spec";
import { Spec } from "../../forms/types";
import { Member, Registry } from "./registry";

export function deploymentOf(registry: Registry, from: Member, worker: string): Member | undefined {
  return registry.referrers("WorkerDeployment", "worker", from, worker)[0];
}

/** The versions that a deployment weights, as far as they are constructs. */
export function versionsOf(registry: Registry, deployment: Member): Member[] {
  return entries(deployment.spec.versions).flatMap(({ workerVersion }) => registry.target(workerVersion) ?? []);
}

/**
 * What must exist before a resource, and outlive it, though its spec does not refer to it: the deployment behind an
 * attachment or a service binding, and the migrations of the databases that a deployment's code uses.
 */
export function prerequisites(registry: Registry, member: Member): Member[] {
  if (member.form.role === "deployment") {
    return versionsOf(registry, member).flatMap((version) =>
      entries(version.spec.sqliteBindings).flatMap(({ resource }) =>
        registry.referrers("SQLiteMigrationApplication", "database", version, resource),
      ),
    );
  }
  return deploymentsNeeded(member.form, member.spec)
    .flatMap(({ worker }) => deploymentOf(registry, member, worker) ?? [])
    .filter((deployment) => !versionsOf(registry, deployment).includes(member));
}

function entries(list: unknown): Spec[] {
  return Array.isArray(list) ? (list as Spec[]) : [];
}
