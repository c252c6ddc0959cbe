import { formOf } from "../../forms/catalog";
import { canonicalJson, sha256 } from "../../forms/json";
import { realize, withdraw } from "../core/changes";
import { Core } from "../core/core";
import { Executor, isFinished, Operation } from "../core/operations";
import { Draft, Progress, Resource } from "../core/resource";
import { ResourceIndex } from "../core/resource-index";
import { Refusal } from "../refusal";
import { holdArtifact } from "./fetch";

export interface Detail {
  readonly generation: number;
  readonly inputNames: readonly string[];
  /** Recognises the original secrets when they are sent again. */
  readonly inputsDigest: string;
}

export function existing(resources: ResourceIndex, uid: string | undefined): Resource {
  const resource = resources.get(uid);
  if (resource?.lane !== "v2") throw new Refusal("noResource", "There is no resource with that uid.");
  return resource;
}

/** Stores a draft as the desired state, with the Operation that will bring it about. */
export function accept(core: Core, action: Operation["action"], draft: Draft): Operation<Detail> {
  const { lane, kind, uid, generation, secrets = {} } = draft;
  const detail = { generation, inputNames: Object.keys(secrets), inputsDigest: digestInputs(uid, secrets) };
  const operation = core.operations.accept({ lane, kind, action, uid, detail });
  const phase = action === "delete" ? "deleting" : "pending";
  core.resources.put(progressed(draft, { phase, lastOperation: operation.id }));
  return operation;
}

/** Takes an Operation's secrets again, and lets it go on if it was waiting for them. */
export async function resupply(core: Core, id: string, inputs: Record<string, unknown>): Promise<void> {
  const operation = core.operations.get<Detail>("v2", id);
  if (isFinished(operation)) throw new Refusal("finished", "The Operation has finished.");
  const resource = existing(core.resources, operation.uid);
  if (digestInputs(resource.uid, inputs) !== operation.detail.inputsDigest) {
    throw new Refusal("otherInputs", "privateInputs must be those of the original request.");
  }
  if (operation.status !== "waiting_input") return;
  core.store.transaction(() => {
    core.resources.put({ ...resource, secrets: inputs as Record<string, string> });
    core.operations.update(operation, { status: "queued" });
  });
  await core.operations.schedule(id);
}

export function executorOf(core: Core): Executor<Detail> {
  return {
    execute: (operation) => execute(core, operation),
    failed({ uid, failure }) {
      const resource = core.resources.get(uid);
      if (!resource) return;
      // Migrations that stopped part way are an observation too: the ledger shows how far they got.
      const seen = failure?.partial && formOf(resource.kind).appliesMigrations;
      core.resources.put(progressed(resource, { phase: "error", ...(seen && { observedAt: core.settings.now() }) }));
    },
  };
}

async function execute(core: Core, operation: Operation<Detail>): Promise<void> {
  core.settings.beforeOperation?.(existing(core.resources, operation.uid).uid);
  const resource = existing(core.resources, operation.uid);
  const commit = {
    check: () => void existing(core.resources, resource.uid),
    record: () => core.operations.update(operation, { status: "succeeded" }),
  };
  if (operation.action === "delete") return withdraw(core, resource, commit);
  if (operation.detail.inputNames.length > 0 && !resource.secrets) {
    return core.operations.update(operation, { status: "waiting_input" });
  }
  await holdArtifact(core.artifacts, core.blobs, resource);
  const done = { phase: "idle", observedGeneration: resource.generation, observedAt: core.settings.now() } as const;
  return realize(core, progressed(resource, done), commit);
}

function progressed(draft: Draft, changes: Partial<Progress>): Draft {
  return { ...draft, progress: { observedGeneration: 0, ...draft.progress, ...changes } as Progress };
}

function digestInputs(uid: string, inputs: object): string {
  return sha256(canonicalJson([uid, inputs]));
}
