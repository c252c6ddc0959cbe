import { canonicalJson, sha256 } from "../../forms/json";
import { FormRef, Identity, Spec } from "../../forms/types";
import { nameProblem, spaceProblem } from "../../forms/validate";
import { readSpec } from "../core/changes";
import { describe, Resource } from "../core/resource";
import { checkCapabilities } from "../core/rules";
import { Answer, ok, Routes } from "../http/api";
import { Request } from "../http/request";
import { closed, Shaped } from "../input";
import { Refusal, refuseProblems } from "../refusal";
import { accept, Change, commit, draftOf, existing, fenced, Target } from "./changes";
import { Dialect } from "./dialect";
import { envelope, operationDocument, resourceAnswer, wireSpec } from "./documents";

const RESOURCE = { apiVersion: "string", kind: "string", form: "object", metadata: "object", spec: "object" } as const;
const METADATA = {
  name: "string",
  space: "string",
  uid: "string?",
  generation: "string?",
  revision: "string?",
} as const;
const FORM_REF = { apiVersion: "string", kind: "string", definitionVersion: "string", schemaDigest: "string" } as const;
const MAX_DIAGNOSTIC = 4096;

type Proposal = Change & { readonly spec: Spec };

export function resourceRoutes(dialect: Dialect): Routes {
  const path = `/resources/${dialect.formPath}/:name`;
  return {
    "/resources/validate": { POST: (request) => validate(dialect, request) },
    "/resources/prepare": { POST: (request) => prepare(dialect, request) },
    [path]: {
      GET: (request) => resourceAnswer(200, existing(dialect, targetInQuery(dialect, request))),
      PUT: (request) => apply(dialect, request),
      DELETE: (request) => remove(dialect, request),
    },
    [`${path}/import`]: { POST: (request) => adopt(dialect, request) },
    [`${path}/observe`]: { POST: (request) => observe(dialect, request) },
  };
}

async function validate(dialect: Dialect, request: Request): Promise<Answer> {
  try {
    proposalOf(dialect, await request.json(RESOURCE));
    return ok({ valid: true, diagnostics: [] });
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== "badSpec") throw error;
    return ok({ valid: false, diagnostics: [{ severity: "error", message: error.message.slice(0, MAX_DIAGNOSTIC) }] });
  }
}

async function prepare(dialect: Dialect, request: Request): Promise<Answer> {
  const change = {
    ...proposalOf(dialect, await request.json(RESOURCE)),
    expectedGeneration: request.expectedGeneration(),
  };
  if (change.expectedGeneration === undefined && dialect.core.resources.at(change)) {
    throw new Refusal("noFence", `${describe(change)} already exists. Send the header Takoform-Expected-Generation.`);
  }
  const review = reviewOf(dialect, change, fenced(dialect, change));
  const { resources, settings } = dialect.core;
  if (dialect.stable) checkCapabilities(resources, settings, draftOf(dialect, change, change.spec));
  const resource = envelope(dialect.identity(change.form), { name: change.name, space: change.space }, change.spec);
  return ok({ resource, review });
}

async function apply(dialect: Dialect, request: Request): Promise<Answer> {
  const body = await request.json({
    ...RESOURCE,
    review: "object",
    expectedUid: "string?",
    expectedGeneration: "string?",
  });
  const { prepareDigest } = closed("review", body.review, { prepareDigest: "string" });
  const change = { ...addressed(dialect, request, body, body.expectedGeneration), expectedUid: body.expectedUid };
  if (change.expectedUid !== undefined && change.expectedGeneration === undefined) {
    throw new Refusal("otherUid", "A create has no uid to expect.");
  }
  return mutate(dialect, request, change, () => {
    if (reviewOf(dialect, change, fenced(dialect, change)).prepareDigest === prepareDigest) return;
    throw new Refusal(
      "badRequest",
      "review.prepareDigest was not prepared for this spec and generation. Prepare again.",
    );
  });
}

async function adopt(dialect: Dialect, request: Request): Promise<Answer> {
  const body = await request.json({ ...RESOURCE, nativeId: "string" });
  if (body.nativeId === "") throw new Refusal("badRequest", "nativeId is empty.");
  return mutate(dialect, request, { ...addressed(dialect, request, body), nativeId: body.nativeId });
}

async function remove(dialect: Dialect, request: Request): Promise<Answer> {
  await request.expectNoBody();
  const fences = { expectedGeneration: request.requiredGeneration(), ifMatch: request.header("If-Match") };
  return mutate(dialect, request, { ...targetInQuery(dialect, request), ...fences });
}

async function observe(dialect: Dialect, request: Request): Promise<Answer> {
  const target = { ...targetInQuery(dialect, request), expectedGeneration: request.requiredGeneration() };
  const look = () => {
    const resource = existing(dialect, target);
    const answer = resourceAnswer(200, resource);
    return { uid: resource.uid, answer: { ...answer, json: { resource: answer.json } } };
  };
  return dialect.stable ? look().answer : dialect.once(request, target.space, async (remember) => remember(look()));
}

/** `check` runs unless the request is a replay. */
async function mutate(dialect: Dialect, request: Request, change: Change, check?: () => void): Promise<Answer> {
  const { core, stable } = dialect;
  const answer = await dialect.once(request, change.space, async (remember) => {
    check?.();
    if (core.settings.operationDelayMs > 0) {
      return accept(dialect, change, (queued) =>
        remember({
          operation: queued.id,
          answer: { status: 202, json: { operation: operationDocument(queued, stable) } },
        }),
      );
    }
    const status = change.expectedGeneration === undefined ? 201 : 200;
    return commit(dialect, change, (resource) =>
      remember(
        change.spec ? { uid: resource.uid, answer: resourceAnswer(status, resource) } : { answer: { status: 204 } },
      ),
    );
  });
  if (answer.status !== 202) await core.deployer.settled(change.kind);
  return answer;
}

/** The digests depend on nothing but their subject, so a restart loses no review. */
function reviewOf(dialect: Dialect, change: Proposal, old?: Resource): { prepareDigest: string; specDigest: string } {
  const digest = (value: unknown) => `sha256:${sha256(canonicalJson(value))}`;
  const specDigest = digest(wireSpec(dialect.identity(change.form), change.spec));
  const subject = [change.form, change.space, change.name, old?.uid ?? "", old?.generation ?? 0];
  return { prepareDigest: digest([specDigest, subject]), specDigest };
}

function targetOf({ lane, form, ref }: Identity, space: unknown, name: string): Target {
  refuseProblems("badRequest", [spaceProblem("The space", space, lane), nameProblem("The name", name, lane)]);
  return { lane: lane.name, kind: form.kind, form: ref as FormRef, space: space as string, name };
}

function targetInQuery(dialect: Dialect, request: Request): Target {
  const { identity, space } = dialect.identityInQuery(request);
  return targetOf(identity, space, request.params.name);
}

function proposalOf(dialect: Dialect, body: Shaped<typeof RESOURCE>): Proposal {
  const { formRef } = closed("form", body.form, { formRef: "object", packageDigest: "string?" });
  const { space, name } = closed("metadata", body.metadata, METADATA);
  const identity = dialect.identity(closed("form.formRef", formRef, FORM_REF));
  const { family } = dialect.lane;
  if (body.apiVersion !== family || body.kind !== identity.form.kind) {
    throw new Refusal("badRequest", "apiVersion and kind must be those of form.formRef.");
  }
  const spec = readSpec(identity, body.spec, (value, kind) => {
    const reference = closed("A reference", value, { apiVersion: "string", kind: "string", name: "string" }, "badSpec");
    if (reference.apiVersion === family && reference.kind === kind) return reference.name;
    throw new Refusal("badSpec", `The reference to ${describe(reference)} must be to a ${kind} of ${family}.`);
  });
  return { ...targetOf(identity, space, name), spec };
}

/** A proposal that agrees with its path, under the fence of a create or of an update. */
function addressed(dialect: Dialect, request: Request, body: Shaped<typeof RESOURCE>, bodyFence?: string): Proposal {
  const proposal = proposalOf(dialect, body);
  const { apiVersion, kind } = dialect.formInPath(request);
  if (apiVersion !== body.apiVersion || kind !== body.kind || request.params.name !== proposal.name) {
    throw new Refusal("badRequest", "The path and the body name different resources.");
  }
  const expectedGeneration = request.expectedGeneration(bodyFence);
  if (request.header("If-None-Match") !== (expectedGeneration === undefined ? "*" : undefined)) {
    throw new Refusal("noFence", "Send either If-None-Match: * to create, or the expected generation to update.");
  }
  return { ...proposal, expectedGeneration, ifMatch: request.header("If-Match") };
}
