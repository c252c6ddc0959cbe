import { Lane } from "../forms/types";

type Answer = readonly [status: number, code: string];

const BAD_ARGUMENT: Answer = [400, "invalid_argument"];
const UNSUPPORTED: Answer = [422, "unsupported_capability"];
const BAD_SPEC: Answer = [422, "invalid_spec"];
const DEPENDENCY: Answer = [409, "dependency_conflict"];

function on(formref: Answer, v2 = formref): Record<Lane["wire"], Answer> {
  return { formref, v2 };
}

/** Why the Host refuses, and how each wire says so. A reason with one answer has it wherever it arises. */
const ANSWERS = {
  badRequest: on(BAD_ARGUMENT, [400, "invalid_request"]),
  badMethod: on(BAD_ARGUMENT, [405, "method_not_allowed"]),
  badMediaType: on(BAD_ARGUMENT, [415, "unsupported_media_type"]),
  tooLarge: on(BAD_ARGUMENT, [413, "request_too_large"]),
  unauthenticated: on([401, "unauthenticated"]),
  keyReused: on(BAD_ARGUMENT, [409, "idempotency_conflict"]),

  unknownForm: on([404, "form_unknown"], [422, "unsupported_form"]),
  noResource: on([404, "resource_not_found"], [404, "not_found"]),
  noOperation: on([404, "operation_not_found"], [404, "not_found"]),
  noArtifact: on([404, "artifact_missing"], [404, "not_found"]),
  noFeature: on(UNSUPPORTED, [404, "capability_unavailable"]),
  noCapability: on(UNSUPPORTED, [422, "capability_required"]),

  nameTaken: on([412, "generation_conflict"], [409, "name_conflict"]),
  noFence: on(BAD_ARGUMENT, [428, "expected_generation_required"]),
  staleGeneration: on([412, "generation_conflict"], [409, "generation_conflict"]),
  staleRevision: on([412, "revision_conflict"]),
  staleOffering: on([409, "offering_changed"]),
  otherUid: on([409, "uid_mismatch"]),
  otherNativeId: on([409, "import_conflict"]),
  otherInputs: on([409, "private_inputs_conflict"]),
  busy: on([409, "resource_busy"]),
  cancelled: on([409, "operation_cancelled"]),
  finished: on([409, "operation_terminal"]),

  badSpec: on(BAD_ARGUMENT, BAD_SPEC),
  badArtifact: on([400, "artifact_invalid"]),
  noTarget: on([404, "resource_not_found"], BAD_SPEC),
  unusableTarget: on(BAD_ARGUMENT, DEPENDENCY),
  inUse: on([409, "dependency_in_use"], DEPENDENCY),
  noHandler: on(UNSUPPORTED, BAD_SPEC),
  noClass: on(UNSUPPORTED, DEPENDENCY),
  otherHistory: on([409, "migration_required"], [409, "migration_history_conflict"]),
  badSql: on(BAD_ARGUMENT, [422, "migration_sql_error"]),

  unavailable: on([503, "backend_unavailable"], [503, "temporarily_unavailable"]),
  internal: on([500, "internal_error"]),
};

export type Reason = keyof typeof ANSWERS;

export function answerTo(reason: Reason, wire: Lane["wire"]): Answer {
  return ANSWERS[reason][wire];
}

/** A refusal whose message is fit for the caller. */
export class Refusal extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    /** Part of the change was made before it failed. */
    readonly partial = false,
  ) {
    super(message);
  }
}

const PROBLEMS_SHOWN = 20;

/** Throws if there is any problem. */
export function refuseProblems(reason: Reason, problems: readonly (string | undefined)[]): void {
  const found = problems.filter((problem) => problem !== undefined);
  if (found.length === 0) return;
  const rest = found.length > PROBLEMS_SHOWN ? [`And ${found.length - PROBLEMS_SHOWN} more.`] : [];
  throw new Refusal(reason, [...found.slice(0, PROBLEMS_SHOWN), ...rest].join(" "));
}

/** What the caller may learn of an error. The details of an unexpected one go to the log alone. */
export function asRefusal(error: unknown, log: (line: string) => void): Refusal {
  if (error instanceof Refusal) return error;
  log(`Internal error: ${(error as Error).stack ?? String(error)}`);
  return new Refusal("internal", "The Host failed. Its log has the cause.");
}
