import { formOf } from "../../forms/catalog";
import { laneOf } from "../../forms/lanes";
import { changedFields } from "../../forms/spec";
import { Spec } from "../../forms/types";
import { Refusal } from "../refusal";
import { Settings } from "../settings";
import { artifactKey, Artifacts } from "./artifacts";
import { checkDeploymentUnused, checkDeployment, checkWorkersDeployed } from "./deployment-rules";
import { Operations } from "./operations";
import { assetsOf, describe, Draft, Resource } from "./resource";
import { ResourceIndex } from "./resource-index";
import { uniqueTagsOf, TAG, targetsOf } from "./tags";

export interface RuleInputs {
  readonly resources: ResourceIndex;
  readonly artifacts: Artifacts;
  readonly operations: Pick<Operations, "isDeleting">;
  readonly settings: Settings;
}

/** Throws unless the draft fits the stored resources. The order of the checks decides which error is reported. */
export function checkRules({ resources, artifacts, operations, settings }: RuleInputs, draft: Draft): void {
  checkTargets(resources, draft);
  checkCapabilities(resources, settings, draft);
  checkUpload(artifacts, draft);
  checkUniqueness(resources, draft);
  checkAssets(artifacts, draft);
  checkDeadLetters(resources, draft);
  checkDeployment(resources, operations, draft);
  checkWorkersDeployed(resources, draft);
}

export function checkRemoval(resources: ResourceIndex, resource: Resource): void {
  const [holder] = resources.tagged(TAG.refersToUid(resource.uid));
  if (holder)
    throw new Refusal("inUse", `${describe(holder)} refers to ${describe(resource)}. Delete the ${holder.kind} first.`);
  checkDeploymentUnused(resources, resource);
}

export function checkGeneration(resource: Resource, expected: string): void {
  if (expected === String(resource.generation)) return;
  throw new Refusal(
    "staleGeneration",
    `${describe(resource)} is at generation ${resource.generation}, not ${expected}.`,
  );
}

/** Returns whether the spec changes in meaning. Throws if an immutable field changes. */
export function checkUpdate(resource: Resource, before: Spec, after: Spec): boolean {
  const form = formOf(resource.kind);
  const changed = changedFields(form, before, after);
  const immutable = changed.filter((name) => !form.fields[name].mutable);
  if (immutable.length === 0) return changed.length > 0;
  throw new Refusal("badSpec", `${describe(resource)} cannot change ${immutable.join(", ")}. Replace the resource.`);
}

function checkTargets(resources: ResourceIndex, draft: Draft): void {
  for (const reference of targetsOf(draft)) {
    const target = resources.get(reference.uid);
    if (!target) throw new Refusal("noTarget", `${describe(reference)} is gone.`);
    const phase = target.progress?.phase;
    if (phase === "deleting") throw new Refusal("unusableTarget", `${describe(target)} is being deleted.`);
    if (target.live) continue;
    if (phase === "pending") throw new Refusal("busy", `${describe(target)} is still being created.`);
    throw new Refusal("unusableTarget", `The creation of ${describe(target)} failed. Repair it first.`);
  }
}

export function checkCapabilities(resources: ResourceIndex, settings: Settings, draft: Draft): void {
  if (formOf(draft.kind).assignsAddress && !settings.assignsAddresses && !resources.get(draft.uid)) {
    throw new Refusal("noCapability", "This Host does not assign addresses.");
  }
  const services = (draft.spec.externalServices ?? []) as { service: string; required: boolean }[];
  const lacking = services.find(({ service, required }) => required && !settings.standardServices.includes(service));
  if (lacking) throw new Refusal("noCapability", `This Host has no service that speaks ${lacking.service}.`);
}

function checkUpload(artifacts: Artifacts, draft: Draft): void {
  if (draft.spec.manifestDigest === undefined) return;
  const [digest, kind] = [artifactKey(draft), formOf(draft.kind).artifact];
  const artifact = artifacts.get(digest);
  if (!artifact) throw new Refusal("noArtifact", `No committed manifest has the digest ${digest}.`);
  if (artifact.kind !== kind) throw new Refusal("badArtifact", `${digest} is a ${artifact.kind}, not a ${kind}.`);
  artifacts.check(artifact, laneOf(draft.lane));
}

function checkUniqueness(resources: ResourceIndex, draft: Draft): void {
  for (const { tag, what } of uniqueTagsOf(draft)) {
    const holder = resources.tagged(tag).find(({ uid }) => uid !== draft.uid);
    if (holder) throw new Refusal("badSpec", `${what}, and that is ${describe(holder)} in space "${holder.space}".`);
  }
}

function checkAssets(artifacts: Artifacts, draft: Draft): void {
  const assets = assetsOf(draft.spec);
  if (assets?.singlePage && !artifacts.of(assets.bundle)?.files.some(({ path }) => path === "index.html")) {
    throw new Refusal("badSpec", "A single-page application needs index.html at the top of its assets.");
  }
}

/**
 * Refuses a cycle of dead-letter queues. A v2 consumer with a pending change has two dead-letter queues, the one in
 * effect and the new one, so the search follows both.
 */
function checkDeadLetters(resources: ResourceIndex, { kind, spec }: Draft): void {
  if (spec.deadLetterQueue === undefined) return;
  const reached = new Set<unknown>([spec.deadLetterQueue]);
  for (const queue of reached) {
    if (queue === spec.queue) {
      throw new Refusal("badSpec", "deadLetterQueue leads back to the queue that is consumed. Break the cycle.");
    }
    const [consumer] = resources.tagged(TAG.ownedBy(kind, queue));
    if (consumer) reached.add(consumer.spec.deadLetterQueue).add(consumer.live?.deadLetterQueue);
  }
}
