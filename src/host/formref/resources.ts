import { canonicalJson, sha256 } from "../../forms/json";
import { FormRef, Identity, Spec } from "../../forms/types";
import { nameProblem, spaceProblem } from "../../forms/validate";
import { readSpec } from "../core/changes";
import { describe, Resource } from "../core/resource";
import { checkCapabilities } from "../core/rules";
import { Answer, ok, Routes } from "../http/api";
import { Request } from "../http/request";
import { checkObject, Shaped } from "../input";
import { Refusal, refuseProblems } from "../refusal";
import { accept, Change, commit, draftOf, requireResource, checkFences, Target } from "./changes";
import { LaneContext } from "./lane-context";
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

export function resourceRoutes(context: LaneContext): Routes {
  const path = `/resources/${context.formPath}/:name`;
  return {
    "/resources/validate": { POST: (request) => validate(context, request) },
    "/resources/prepare": { POST: (request) => prepare(context, request) },
    [path]: {
      GET: (request) => resourceAnswer(200, requireResource(context, targetInQuery(context, request))),
      PUT: (request) => apply(context, request),
      DELETE: (request) => remove(context, request),
    },
    [`${path}/import`]: { POST: (request) => importResource(context, request) },
    [`${path}/observe`]: { POST: (request) => observe(context, request) },
  };
}

async function validate(context: LaneContext, request: Request): Promise<Answer> {
  try {
    proposalOf(context, await request.json(RESOURCE));
    return ok({ valid: true, diagnostics: [] });
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== "badSpec") throw error;
    return ok({ valid: false, diagnostics: [{ severity: "error", message: error.message.slice(0, MAX_DIAGNOSTIC) }] });
  }
}

async function prepare(context: LaneContext, request: Request): Promise<Answer> {
  const change = {
    ...proposalOf(context, await request.json(RESOURCE)),
    expectedGeneration: request.expectedGeneration(),
  };
  if (change.expectedGeneration === undefined && context.core.resources.at(change)) {
    throw new Refusal("noFence", `${describe(change)} already exists. Send the header Takoform-Expected-Generation.`);
  }
  const review = reviewOf(context, change, checkFences(context, change));
  const { resources, settings } = context.core;
  if (context.isV1) checkCapabilities(resources, settings, draftOf(context, change, change.spec));
  const resource = envelope(context.identity(change.form), { name: change.name, space: change.space }, change.spec);
  return ok({ resource, review });
}

async function apply(context: LaneContext, request: Request): Promise<Answer> {
  const body = await request.json({
    ...RESOURCE,
    review: "object",
    expectedUid: "string?",
    expectedGeneration: "string?",
  });
  const { prepareDigest } = checkObject("review", body.review, { prepareDigest: "string" });
  const change = { ...proposalAtPath(context, request, body, body.expectedGeneration), expectedUid: body.expectedUid };
  if (change.expectedUid !== undefined && change.expectedGeneration === undefined) {
    throw new Refusal("otherUid", "A create has no uid to expect.");
  }
  return mutate(context, request, change, () => {
    if (reviewOf(context, change, checkFences(context, change)).prepareDigest === prepareDigest) return;
    throw new Refusal(
      "badRequest",
      "review.prepareDigest was not prepared for this spec and generation. Prepare again.",
    );
  });
}

async function importResource(context: LaneContext, request: Request): Promise<Answer> {
  const body = await request.json({ ...RESOURCE, nativeId: "string" });
  if (body.nativeId === "") throw new Refusal("badRequest", "nativeId is empty.");
  return mutate(context, request, { ...proposalAtPath(context, request, body), nativeId: body.nativeId });
}

async function remove(context: LaneContext, request: Request): Promise<Answer> {
  await request.expectNoBody();
  const fences = { expectedGeneration: request.requiredGeneration(), ifMatch: request.header("If-Match") };
  return mutate(context, request, { ...targetInQuery(context, request), ...fences });
}

async function observe(context: LaneContext, request: Request): Promise<Answer> {
  const target = { ...targetInQuery(context, request), expectedGeneration: request.requiredGeneration() };
  const read = () => {
    const resource = requireResource(context, target);
    const answer = resourceAnswer(200, resource);
    return { uid: resource.uid, answer: { ...answer, json: { resource: answer.json } } };
  };
  return context.isV1
    ? read().answer
    : context.runOnce(request, target.space, async (recordOutcome) => recordOutcome(read()));
}

/** Applies a change, or queues it if Operations are delayed. `check` runs first, unless the request is a replay. */
async function mutate(context: LaneContext, request: Request, change: Change, check?: () => void): Promise<Answer> {
  const { core, isV1 } = context;
  const answer = await context.runOnce(request, change.space, async (recordOutcome) => {
    check?.();
    if (core.settings.operationDelayMs > 0) {
      return accept(context, change, (queued) =>
        recordOutcome({
          operation: queued.id,
          answer: { status: 202, json: { operation: operationDocument(queued, isV1) } },
        }),
      );
    }
    const status = change.expectedGeneration === undefined ? 201 : 200;
    return commit(context, change, (resource) =>
      recordOutcome(
        change.spec ? { uid: resource.uid, answer: resourceAnswer(status, resource) } : { answer: { status: 204 } },
      ),
    );
  });
  if (answer.status !== 202) await core.deployer.settled(change.kind);
  return answer;
}

/**
 * The digests that prepare returns. They are computed from the change, not stored, so they stay valid after a restart.
 */
function reviewOf(
  context: LaneContext,
  change: Proposal,
  old?: Resource,
): { prepareDigest: string; specDigest: string } {
  const digest = (value: unknown) => `sha256:${sha256(canonicalJson(value))}`;
  const specDigest = digest(wireSpec(context.identity(change.form), change.spec));
  const subject = [change.form, change.space, change.name, old?.uid ?? "", old?.generation ?? 0];
  return { prepareDigest: digest([specDigest, subject]), specDigest };
}

function targetOf({ lane, form, ref }: Identity, space: unknown, name: string): Target {
  refuseProblems("badRequest", [spaceProblem("The space", space, lane), nameProblem("The name", name, lane)]);
  return { lane: lane.name, kind: form.kind, form: ref as FormRef, space: space as string, name };
}

function targetInQuery(context: LaneContext, request: Request): Target {
  const { identity, space } = context.identityInQuery(request);
  return targetOf(identity, space, request.params.name);
}

function proposalOf(context: LaneContext, body: Shaped<typeof RESOURCE>): Proposal {
  const { formRef } = checkObject("form", body.form, { formRef: "object", packageDigest: "string?" });
  const { space, name } = checkObject("metadata", body.metadata, METADATA);
  const identity = context.identity(checkObject("form.formRef", formRef, FORM_REF));
  const { family } = context.lane;
  if (body.apiVersion !== family || body.kind !== identity.form.kind) {
    throw new Refusal("badRequest", "apiVersion and kind must be those of form.formRef.");
  }
  const spec = readSpec(identity, body.spec, (value, kind) => {
    const reference = checkObject(
      "A reference",
      value,
      { apiVersion: "string", kind: "string", name: "string" },
      "badSpec",
    );
    if (reference.apiVersion === family && reference.kind === kind) return reference.name;
    throw new Refusal("badSpec", `The reference to ${describe(reference)} must be to a ${kind} of ${family}.`);
  });
  return { ...targetOf(identity, space, name), spec };
}

/** Reads the body of a create or update, and checks that it matches the URL's path and has the right fence header. */
function proposalAtPath(
  context: LaneContext,
  request: Request,
  body: Shaped<typeof RESOURCE>,
  bodyFence?: string,
): Proposal {
  const proposal = proposalOf(context, body);
  const { apiVersion, kind } = context.formInPath(request);
  if (apiVersion !== body.apiVersion || kind !== body.kind || request.params.name !== proposal.name) {
    throw new Refusal("badRequest", "The path and the body name different resources.");
  }
  const expectedGeneration = request.expectedGeneration(bodyFence);
  if (request.header("If-None-Match") !== (expectedGeneration === undefined ? "*" : undefined)) {
    throw new Refusal("noFence", "Send either If-None-Match: * to create, or the expected generation to update.");
  }
  return { ...proposal, expectedGeneration, ifMatch: request.header("If-Match") };
}
