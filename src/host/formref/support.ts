import { HANDLERS, isUpdatable } from "../../forms/catalog";
import { grammarProblem, PROTOCOL } from "../../forms/grammars";
import { IDENTITIES } from "../../forms/identity";
import { inLane } from "../../forms/spec";
import { Field, Form, Identity } from "../../forms/types";
import { Answer, ok, Routes } from "../http/api";
import { Request } from "../http/request";
import { Refusal, refuseProblems } from "../refusal";
import { BINDINGS, CONTRACT_VERSION, Contracts, INTERFACES } from "./contracts";
import { LaneContext } from "./lane-context";
import { specSchema } from "./schema";

/** The routes that say what the Host implements. */
export function supportRoutes(context: LaneContext): Routes {
  const services: Routes = {
    "/support/standard-services/:protocol": { GET: (request) => standardService(context, request) },
  };
  return {
    "/forms": { GET: (request) => availability(context, request) },
    [`/form-definitions/${context.formPath}`]: { GET: (request) => definition(context, request) },
    "/support/forms": { GET: () => ok({ profiles: supported(context).map((each) => formProfile(context, each)) }) },
    [`/support/forms/${context.formPath}/:version`]: { GET: (request) => oneForm(context, request) },
    "/support/interfaces/:name/:version": { GET: (request) => contract(context, INTERFACES, request) },
    "/support/bindings/:name/:version": { GET: (request) => contract(context, BINDINGS, request) },
    ...(context.isV1 ? services : {}),
  };
}

function supported({ core, lane }: LaneContext): Identity[] {
  return IDENTITIES.filter((identity) => identity.lane === lane && core.supports(identity));
}

function operationsOf(form: Form): string[] {
  return ["create", "read", ...(isUpdatable(form) ? ["update"] : []), "delete", "import", "observe"];
}

function profile({ isV1 }: LaneContext, kind: string, members: object): object {
  return { apiVersion: `support.takoform.com/${isV1 ? "v1" : "v1alpha1"}`, kind, ...members };
}

function availability(context: LaneContext, request: Request): Answer {
  const optional = "string?";
  const { group, kind, definitionVersion, schemaDigest } = request.query({
    space: optional,
    group: optional,
    kind: optional,
    definitionVersion: optional,
    schemaDigest: optional,
  });
  const exact = group &&
    kind &&
    definitionVersion &&
    schemaDigest && { apiVersion: group, kind, definitionVersion, schemaDigest };
  if (!exact && !context.isV1) throw new Refusal("badRequest", "Name a Form by all four members of its FormRef.");
  const listed = ({ lane, form, version }: Identity) =>
    (group ?? lane.family) === lane.family &&
    (kind ?? form.kind) === form.kind &&
    (definitionVersion ?? version) === version;
  const identities = exact ? [context.identity(exact)] : supported(context).filter(listed);
  const usable = {
    definitionKnown: true,
    installed: true,
    executable: true,
    activated: true,
    availableToPrincipal: true,
  };
  return ok({
    forms: identities.map(({ ref, form }) => ({
      identity: { formRef: ref },
      ...usable,
      operations: operationsOf(form),
    })),
  });
}

function definition(context: LaneContext, request: Request): Answer {
  const { form, lane, ref } = context.identityInQuery(request).identity;
  return ok({ identity: { formRef: ref }, displayName: form.kind, desiredSchema: specSchema(form.fields, lane) });
}

function oneForm(context: LaneContext, request: Request): Answer {
  const { apiVersion, kind } = context.formInPath(request);
  const identity = supported(context).find(
    ({ lane, form, version }) => lane.family === apiVersion && form.kind === kind && version === request.params.version,
  );
  if (!identity) throw new Refusal("unknownForm", "This Host does not implement that Form.");
  return ok(formProfile(context, identity));
}

function formProfile(context: LaneContext, { form, lane, ref }: Identity): object {
  const { artifactLimits, unsupportedForms } = context.core.settings;
  const bindable = (field: Field) =>
    field.type === "list" &&
    Object.values(field.fields).some(
      (member) => member.type === "reference" && !unsupportedForms.includes(member.kind),
    );
  const bindings = Object.values(form.fields).filter(
    (field) => field.binding && inLane(field, lane) && bindable(field),
  );
  return profile(context, "FormSupport", {
    formRef: ref,
    operations: operationsOf(form),
    ...(form.fields.handlers && {
      supportedEnums: { handlers: HANDLERS },
      supportedBindings: bindings.map(({ binding }) => `${binding}@${CONTRACT_VERSION}`),
    }),
    limits: form.artifact && {
      maximumBundleFiles: Math.min(lane.artifacts.maxFiles[form.artifact], artifactLimits.maxFiles ?? Infinity),
      maximumBundleBytes: artifactLimits.maxBytes,
    },
  });
}

function contract(
  context: LaneContext,
  { profileKind, member, apiVersion, digests }: Contracts,
  request: Request,
): Answer {
  const { name, version } = request.params;
  if (!Object.hasOwn(digests, name) || version !== CONTRACT_VERSION) {
    throw new Refusal("noResource", "This Host does not implement that contract.");
  }
  const ref = { apiVersion, name, version, schemaDigest: `sha256:${digests[name]}` };
  return ok(profile(context, profileKind, { [member]: ref }));
}

function standardService(context: LaneContext, { params: { protocol } }: Request): Answer {
  refuseProblems("badRequest", [grammarProblem("The protocol", protocol, PROTOCOL)]);
  const serviceRef = { apiVersion: "standards.takoform.com/v1", protocol };
  const satisfiable = context.core.settings.standardServices.includes(protocol);
  return ok(profile(context, "StandardServiceSupport", { serviceRef, satisfiable }));
}
