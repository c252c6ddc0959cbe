import { Lane } from "../forms/types";

type Answer = readonly [status: number, code: string];

const BAD_ARGUMENT: Answer = [400, "invalid_argument"];
const UNSUPPORTED: Answer = [422, "unsupported_capability"];
const BAD_SPEC: Answer = [422, "invalid_spec"];
const DEPENDENCY: Answer = [409, "dependency_conflict"];

function byWire(formref: Answer, v2 = formref): Record<Lane["wire"], Answer> {
  return { formref, v2 };
}

/**
 * Each reason for refusing a request, with its HTTP status and error code on the FormRef wire and on v2. Where only one
 * answer is given, both wires use it. Failed Operations store these keys, so do not rename them.
 */
const ANSWERS = {
  badRequest: byWire(BAD_ARGUMENT, [400, "invalid_request"]),
  badMethod: byWire(BAD_ARGUMENT, [405, "method_not_allowed"]),
  badMediaType: byWire(BAD_ARGUMENT, [415, "unsupported_media_type"]),
  tooLarge: byWire(BAD_ARGUMENT, [413, "request_too_large"]),
  unauthenticated: byWire([401, "unauthenticated"]),
  keyReused: byWire(BAD_ARGUMENT, [409, "idempotency_conflict"]),

  unknownForm: byWire([404, "form_unknown"], [422, "unsupported_form"]),
  noResource: byWire([404, "resource_not_found"], [404, "not_found"]),
  noOperation: byWire([404, "operation_not_found"], [404, "not_found"]),
  noArtifact: byWire([404, "artifact_missing"], [404, "not_found"]),
  noFeature: byWire(UNSUPPORTED, [404, "capability_unavailable"]),
  noCapability: byWire(UNSUPPORTED, [422, "capability_required"]),

  nameTaken: byWire([412, "generation_conflict"], [409, "name_conflict"]),
  noFence: byWire(BAD_ARGUMENT, [428, "expected_generation_required"]),
  staleGeneration: byWire([412, "generation_conflict"], [409, "generation_conflict"]),
  staleRevision: byWire([412, "revision_conflict"]),
  staleOffering: byWire([409, "offering_changed"]),
  otherUid: byWire([409, "uid_mismatch"]),
  otherNativeId: byWire([409, "import_conflict"]),
  otherInputs: byWire([409, "private_inputs_conflict"]),
  busy: byWire([409, "resource_busy"]),
  cancelled: byWire([409, "operation_cancelled"]),
  finished: byWire([409, "operation_terminal"]),

  badSpec: byWire(BAD_ARGUMENT, BAD_SPEC),
  badArtifact: byWire([400, "artifact_invalid"]),
  noTarget: byWire([404, "resource_not_found"], BAD_SPEC),
  unusableTarget: byWire(BAD_ARGUMENT, DEPENDENCY),
  inUse: byWire([409, "dependency_in_use"], DEPENDENCY),
  noHandler: byWire(UNSUPPORTED, BAD_SPEC),
  noClass: byWire(UNSUPPORTED, DEPENDENCY),
  otherHistory: byWire([409, "migration_required"], [409, "migration_history_conflict"]),
  badSql: byWire(BAD_ARGUMENT, [422, "migration_sql_error"]),

  unavailable: byWire([503, "backend_unavailable"], [503, "temporarily_unavailable"]),
  internal: byWire([500, "internal_error"]),
};

export type Reason = keyof typeof ANSWERS;

export function answerTo(reason: Reason, wire: Lane["wire"]): Answer {
  return ANSWERS[reason][wire];
}

/** An expected error, whose message is safe to send to the API's caller. */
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

/** Thrown by a v2 Operation that can neither succeed nor fail yet. It shows as `reconciling`, with this error. */
export class Unconfirmed extends Error {
  constructor(
    message: string,
    readonly code = "outcome_unconfirmed",
  ) {
    super(message);
  }
}

const PROBLEMS_SHOWN = 20;

/** Throws one Refusal that lists the problems, if there are any. */
export function refuseProblems(reason: Reason, problems: readonly (string | undefined)[]): void {
  const found = problems.filter((problem) => problem !== undefined);
  if (found.length === 0) return;
  const rest = found.length > PROBLEMS_SHOWN ? [`And ${found.length - PROBLEMS_SHOWN} more.`] : [];
  throw new Refusal(reason, [...found.slice(0, PROBLEMS_SHOWN), ...rest].join(" "));
}

/** Turns any error into a Refusal for the caller. The details of an unexpected error go only to the log. */
export function asRefusal(error: unknown, log: (line: string) => void): Refusal {
  if (error instanceof Refusal) return error;
  log(`Internal error: ${(error as Error).stack ?? String(error)}`);
  return new Refusal("internal", "The Host failed. Its log has the cause.");
}
