import { formOf } from "../../forms/catalog";
import { deploymentsNeeded } from "../../forms/spec";
import { Refusal } from "../refusal";
import { Operations } from "./operations";
import { describe, Draft, Resource, serves } from "./resource";
import { ResourceIndex } from "./resource-index";
import { TAG } from "./tags";

/** A deployment weights only usable versions of its own worker, and keeps serving all that relies on that worker. */
export function checkDeployment(
  resources: ResourceIndex,
  operations: Pick<Operations, "isDeleting">,
  { kind, spec }: Draft,
): void {
  if (formOf(kind).role !== "deployment") return;
  const versions = resources.versionsOf(spec);
  for (const version of versions) {
    if (version.spec.worker !== spec.worker) {
      throw new Refusal("badSpec", `${describe(version)} belongs to another worker.`);
    }
    if (version.readiness.reason !== "Available") {
      throw new Refusal("unusableTarget", `${describe(version)} is not ready: ${version.readiness.detail}`);
    }
    if (operations.isDeleting(version.uid)) {
      throw new Refusal("unusableTarget", `${describe(version)} is being deleted.`);
    }
  }
  for (const dependent of resources.tagged(TAG.runsOn(spec.worker))) checkNeeds(dependent, spec.worker, versions);
}

/** The same rule from the other side: what relies on a worker needs its deployment to serve it. */
export function checkServed(resources: ResourceIndex, draft: Draft): void {
  if (draft.spec.className) checkNeeds(draft, draft.spec.worker, deployedVersions(resources, draft.spec.worker));
  for (const { worker, handler } of deploymentsNeeded(formOf(draft.kind), draft.spec)) {
    const versions = deployedVersions(resources, worker);
    if (versions.length === 0) {
      const subject = describe({ kind: "ModuleWorker", name: draft.targetNames[worker] });
      throw new Refusal("noHandler", `${subject} has no deployment, and ${describe(draft)} needs one with ${handler}.`);
    }
    checkNeeds(draft, worker, versions);
  }
}

/** A deployment outlives what it serves. */
export function checkDependents(resources: ResourceIndex, resource: Resource): void {
  if (formOf(resource.kind).role !== "deployment" || !resource.live) return;
  const { worker } = resource.spec;
  // The worker's own versions do not count: a deployment holds them, so neither could ever go first.
  const dependent = resources
    .tagged(TAG.runsOn(worker))
    .find(({ kind, spec }) => formOf(kind).needsHandler !== undefined || spec.worker !== worker);
  if (dependent) throw new Refusal("inUse", `${describe(dependent)} needs ${describe(resource)}. Delete that first.`);
}

/** The versions that take a worker's traffic, and those that an accepted change is about to give it to. */
function deployedVersions(resources: ResourceIndex, worker: unknown): Resource[] {
  const deployment = resources.deploymentOf(worker);
  const phase = deployment?.progress?.phase;
  if (!deployment?.live || phase === "deleting") return [];
  const specs = phase === "pending" ? [deployment.live, deployment.spec] : [deployment.live];
  return specs.flatMap((spec) => resources.versionsOf(spec));
}

function checkNeeds(dependent: Draft, worker: unknown, versions: readonly Resource[]): void {
  const need = deploymentsNeeded(formOf(dependent.kind), dependent.spec).find((each) => each.worker === worker);
  const className = dependent.spec.className as string | undefined;
  for (const version of versions) {
    const lacks = (what: string) => `${describe(dependent)} needs ${what}, which ${describe(version)} lacks.`;
    if (need && !serves(version, need.handler)) throw new Refusal("noHandler", lacks(`the ${need.handler} handler`));
    if (className && !version.classes?.includes(className)) throw new Refusal("noClass", lacks(`class ${className}`));
  }
}
