import { formOf } from "../../forms/catalog";
import { laneOf } from "../../forms/lanes";
import { Artifacts } from "./artifacts";
import { historyProblem } from "../../migrations/history";
import { describe, Draft, Readiness, serves } from "./resource";
import { ResourceIndex } from "./resource-index";
import { targetsOf } from "./tags";

/** Whether a resource is ready, and if not why, given the current state of the resources that it depends on. */
export function readinessOf(resources: ResourceIndex, artifacts: Artifacts, resource: Draft): Readiness {
  return (
    missingTarget(resources, resource) ??
    missingDeployment(resources, resource) ??
    missingMigrations(resources, artifacts, resource) ?? { reason: "Available" }
  );
}

function missingTarget(resources: ResourceIndex, resource: Draft): Readiness | undefined {
  const lost = targetsOf(resource).find(({ uid }) => !resources.get(uid));
  if (!lost) return undefined;
  const replacement = resources.at(lost);
  return replacement
    ? { reason: "ExternalChange", detail: `${describe(lost)} was ${lost.uid} and is now ${replacement.uid}.` }
    : { reason: "DependencyMissing", detail: `${describe(lost)} was ${lost.uid} and is gone.` };
}

function missingDeployment(resources: ResourceIndex, resource: Draft): Readiness | undefined {
  const isWorker = resource.kind === "ModuleWorker";
  if (!isWorker && !resource.spec.className && !formOf(resource.kind).needsHandler) return undefined;
  const uid = isWorker ? resource.uid : (resource.spec.worker as string);
  const worker = describe({ kind: "ModuleWorker", name: isWorker ? resource.name : resource.targetNames[uid] });
  const deployment = resources.deploymentOf(uid)?.live;
  if (!deployment) return { reason: "Provisioning", detail: `${worker} has no deployment.` };
  // Before v2, a worker is ready only if it answers requests.
  const mustFetch = isWorker && laneOf(resource.lane).wire === "formref";
  if (!mustFetch || resources.versionsOf(deployment).every((version) => serves(version, "fetch"))) return undefined;
  return { reason: "UnsupportedCapability", detail: `The deployment of ${worker} does not serve fetch.` };
}

function missingMigrations(
  resources: ResourceIndex,
  artifacts: Artifacts,
  { kind, spec }: Draft,
): Readiness | undefined {
  if (!formOf(kind).appliesMigrations) return undefined;
  const ledger = resources.get(spec.database)?.ledger ?? [];
  const files = artifacts.of(spec.migrationSet)?.files ?? [];
  if (ledger.length === files.length && !historyProblem(ledger, files)) return undefined;
  return { reason: "Provisioning", detail: "The migrations applied to the database are not those of this set." };
}
