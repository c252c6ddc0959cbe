import { show } from "../../forms/grammars";
import { Grammar } from "../../forms/types";
import { nameProblem, spaceProblem } from "../../forms/validate";
import { validateDraft } from "../core/changes";
import { Core } from "../core/core";
import { Operation } from "../core/operations";
import { RecordOutcome } from "../core/replays";
import { describe, Draft, newDraft, Resource } from "../core/resource";
import { checkGeneration, checkRemoval, checkRules, checkUpdate } from "../core/rules";
import { TAG } from "../core/tags";
import { Request } from "../http/request";
import { checkObject } from "../input";
import { Refusal, refuseProblems } from "../refusal";
import { Offering, Settings } from "../settings";
import { accept, requireResource } from "./changes";
import { readSecrets, updatedSecrets } from "./secrets";
import { withSpec } from "./spec";
import { requireSupported } from "./support";

const IDEMPOTENCY_KEY: Grammar = {
  pattern: /^[A-Za-z0-9][A-Za-z0-9._:-]{15,127}$/,
  rule: "16 to 128 ASCII letters, digits, dots, colons, hyphens or underscores, starting with a letter or digit",
};
const CONTENT = { spec: "object", privateInputs: "object?" } as const;

/** Returns the id of the queued Operation, as `update` and `remove` do. */
export async function create(core: Core, request: Request): Promise<string> {
  const body = await request.json({ form: "string", space: "string", name: "string", offering: "object?", ...CONTENT });
  return runOnce(core, request, body, (recordOutcome) => {
    const identity = requireSupported(core, body.form);
    const { lane } = identity;
    refuseProblems("badRequest", [spaceProblem("space", body.space, lane), nameProblem("name", body.name, lane)]);
    const base = {
      ...newDraft(identity, body.space, body.name),
      offering: selectOffering(core.settings, body.offering),
    };
    const checkName = () => {
      const holder = core.resources.at(base);
      if (holder) throw new Refusal("nameTaken", `${describe(holder)} already exists in space "${holder.space}".`);
    };
    checkName();
    const draft = withSpec(core.resources, base, body.spec);
    const secrets = readSecrets(core.settings, draft, body.privateInputs);
    return validateAndQueue(core, "create", { ...draft, secrets }, checkName, recordOutcome);
  });
}

export async function update(core: Core, request: Request): Promise<string> {
  const body = await request.json(CONTENT);
  return runOnce(core, request, body, (recordOutcome) => {
    const old = resourceToChange(core, request);
    requireSupported(core, old.form as string);
    const draft = withSpec(core.resources, { ...old, generation: old.generation + 1 }, body.spec);
    checkUpdate(old, old.spec, draft.spec);
    const secrets = updatedSecrets(core.settings, draft, body.privateInputs);
    return validateAndQueue(
      core,
      "update",
      { ...draft, secrets },
      () => resourceToChange(core, request),
      recordOutcome,
    );
  });
}

export async function remove(core: Core, request: Request): Promise<string> {
  await request.expectNoBody();
  return runOnce(core, request, null, async (recordOutcome) => {
    const old = resourceToChange(core, request);
    checkRemoval(core.resources, old);
    if (core.settings.drainAnswer === "conflict") refuseProblems("inUse", [core.drains.problem(old)]);
    return queue(core, "delete", { ...old, generation: old.generation + 1 }, recordOutcome);
  });
}

async function runOnce(
  core: Core,
  request: Request,
  body: unknown,
  act: (recordOutcome: RecordOutcome<string>) => Promise<string>,
): Promise<string> {
  request.query({});
  const fingerprint = [request.method, request.url.pathname, request.expectedGeneration() ?? null, body];
  return core.replays.runOnce(`v2/${request.idempotencyKey(IDEMPOTENCY_KEY)}`, fingerprint, act);
}

/** Other requests can change the store while the code is inspected, so `check` repeats the caller's preconditions. */
async function validateAndQueue(
  core: Core,
  action: Operation["action"],
  draft: Draft,
  check: () => void,
  recordOutcome: RecordOutcome<string>,
): Promise<string> {
  const validated = await validateDraft(core, draft);
  check();
  checkRules(core, validated);
  checkWorkerIdle(core, validated);
  return queue(core, action, validated, recordOutcome);
}

function checkWorkerIdle({ resources, settings }: Core, draft: Draft): void {
  if (!settings.consumersNeedIdleWorker || draft.kind !== "QueueConsumer") return;
  const busy = ["WorkerEndpoint", "WorkerDeployment"]
    .flatMap((kind) => resources.tagged(TAG.ownedBy(kind, draft.spec.worker)))
    .find(hasPendingOperation);
  if (busy) throw new Refusal("unusableTarget", `${describe(draft)} must wait for the Operation on ${describe(busy)}.`);
}

function hasPendingOperation({ progress }: Resource): boolean {
  return progress?.phase === "pending" || progress?.phase === "deleting";
}

function queue(core: Core, action: Operation["action"], draft: Draft, recordOutcome: RecordOutcome<string>): string {
  return core.store.transaction(() => {
    const { id } = accept(core, action, draft);
    return recordOutcome({ answer: id, operation: id });
  });
}

function resourceToChange(core: Core, request: Request): Resource {
  const expected = request.requiredGeneration();
  const resource = requireResource(core.resources, request.params.uid);
  if (hasPendingOperation(resource)) {
    throw new Refusal("busy", `${describe(resource)} is waiting for Operation ${resource.progress?.lastOperation}.`);
  }
  checkGeneration(resource, expected);
  return resource;
}

function selectOffering({ offerings }: Settings, selection: unknown): Offering | undefined {
  if (!offerings) {
    if (selection === undefined) return undefined;
    throw new Refusal("noCapability", "This Host has no Offerings. Leave offering out.");
  }
  const { id, revision } = checkObject("offering", selection, { id: "string", revision: "string" });
  if (offerings.some((each) => each.id === id && each.revision === revision)) return { id, revision };
  throw new Refusal(
    "staleOffering",
    `There is no Offering ${show(id)} at revision ${show(revision)}. List them again.`,
  );
}
