import { show } from "../../forms/grammars";
import { findIdentity } from "../../forms/identity";
import { canonicalJson } from "../../forms/json";
import { Grammar, Identity, Spec } from "../../forms/types";
import { nameProblem, spaceProblem } from "../../forms/validate";
import { validateDraft, resolveReferences, readSpec } from "../core/changes";
import { Core } from "../core/core";
import { Operation } from "../core/operations";
import { RecordOutcome } from "../core/replays";
import { describe, Draft, identityOf, newDraft, Resource } from "../core/resource";
import { checkGeneration, checkRemoval, checkRules, checkUpdate } from "../core/rules";
import { Request } from "../http/request";
import { checkObject } from "../input";
import { Refusal, refuseProblems } from "../refusal";
import { Offering, Settings } from "../settings";
import { accept, requireResource } from "./changes";

const IDEMPOTENCY_KEY: Grammar = {
  pattern: /^[A-Za-z0-9][A-Za-z0-9._:-]{15,127}$/,
  rule: "16 to 128 ASCII letters, digits, dots, colons, hyphens or underscores, starting with a letter or digit",
};
const CONTENT = { spec: "object", privateInputs: "object?" } as const;

export function supportedIdentity(core: Core, url: string): Identity | undefined {
  const identity = findIdentity(url);
  return identity?.url !== undefined && core.supports(identity) ? identity : undefined;
}

/** Returns the id of the queued Operation, as `update` and `remove` do. */
export async function create(core: Core, request: Request): Promise<string> {
  const body = await request.json({ form: "string", space: "string", name: "string", offering: "object?", ...CONTENT });
  return runOnce(core, request, body, (recordOutcome) => {
    const identity = supportedIdentity(core, body.form);
    if (!identity) throw new Refusal("unknownForm", `This Host does not implement ${show(body.form)}.`);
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
    const draft = withSpec(core, base, body.spec);
    const secrets = readSecrets(core.settings, draft, body.privateInputs);
    return validateAndQueue(core, "create", { ...draft, secrets }, checkName, recordOutcome);
  });
}

export async function update(core: Core, request: Request): Promise<string> {
  const body = await request.json(CONTENT);
  return runOnce(core, request, body, (recordOutcome) => {
    const old = resourceToChange(core, request);
    const draft = withSpec(core, { ...old, generation: old.generation + 1 }, body.spec);
    checkUpdate(old, old.spec, draft.spec);
    if (
      body.privateInputs &&
      canonicalJson(readSecrets(core.settings, draft, body.privateInputs)) !== canonicalJson(old.secrets)
    ) {
      throw new Refusal("badSpec", `The secrets of ${describe(old)} cannot change. Create another version.`);
    }
    return validateAndQueue(core, "update", draft, () => resourceToChange(core, request), recordOutcome);
  });
}

export async function remove(core: Core, request: Request): Promise<string> {
  await request.expectNoBody();
  return runOnce(core, request, null, async (recordOutcome) => {
    const old = resourceToChange(core, request);
    checkRemoval(core.resources, old);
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
  return queue(core, action, validated, recordOutcome);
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
  const { phase, lastOperation } = resource.progress ?? {};
  if (phase === "pending" || phase === "deleting") {
    throw new Refusal("busy", `${describe(resource)} is waiting for Operation ${lastOperation}.`);
  }
  checkGeneration(resource, expected);
  return resource;
}

function withSpec(core: Core, draft: Draft, wire: Spec): Draft {
  const decode = (value: unknown) =>
    checkObject("A reference", value, { resourceUid: "string" }, "badSpec").resourceUid;
  return resolveReferences(draft, readSpec(identityOf(draft), wire, decode), (uid) => core.resources.get(uid));
}

function readSecrets(settings: Settings, { spec }: Draft, inputs?: Record<string, unknown>): Draft["secrets"] {
  const names = (spec.requiredSensitiveVars ?? []) as string[];
  if (!settings.privateInputs && (inputs || names.length > 0)) {
    throw new Refusal("noCapability", "This Host does not take privateInputs.");
  }
  const shape = Object.fromEntries(names.map((name) => [name, "string"] as const));
  const secrets = checkObject("privateInputs", inputs ?? {}, shape, "badSpec");
  refuseProblems(
    "badSpec",
    names.map((name) => (secrets[name] === "" ? `privateInputs.${name} is empty.` : undefined)),
  );
  return names.length > 0 ? secrets : undefined;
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
