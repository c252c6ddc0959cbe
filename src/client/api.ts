import * as v from "valibot";
import { isRecord, parseJson } from "../forms/json";
import { ConnectionError, HostError, HostErrorFacts, isRefusal, ProtocolError } from "./errors";
import { Reply, Request, Transport } from "./transport";

export interface Answer {
  readonly status: number;
  readonly json: unknown;
  readonly retryAfterMs?: number;
}

/** Recognises a wire's own error document. */
export type ErrorReader = (json: unknown, reply: Reply) => HostErrorFacts | undefined;

/** JSON requests on one wire. */
export class Api {
  constructor(
    readonly transport: Transport,
    private readonly readError: ErrorReader,
  ) {}

  /** Makes one attempt, and throws unless it succeeds. */
  async once(request: Request, signal: AbortSignal): Promise<Answer> {
    const reply = await this.transport.send(request, signal);
    const { status, retryAfterMs } = reply;
    if (status < 300) return { status, retryAfterMs, json: reply.bytes.length > 0 ? decode(reply) : undefined };
    let json: unknown;
    try {
      json = decode(reply);
    } catch {
      // A gateway's own error page.
    }
    const facts = this.readError(json, reply);
    throw facts ? new HostError(facts) : this.transport.unrecognized(request, reply);
  }

  /** Sends the identical request until it succeeds, is refused, or the retries run out. */
  call(request: Request, signal: AbortSignal, until?: number): Promise<Answer> {
    return this.transport.retrier.run(() => this.once(request, signal), signal, until);
  }

  /** A GET that gives nothing for the protocol's own not-found. */
  find(path: string, signal: AbortSignal): Promise<Answer | undefined> {
    return unlessAbsent(this.call({ method: "GET", path }, signal));
  }

  /** A GET of what the Host supports, which is asked once a command. */
  describe(path: string, signal: AbortSignal): Promise<unknown> {
    return this.transport.description(path, async () => (await this.call({ method: "GET", path }, signal)).json);
  }

  /** A lane's discovery document, or why the Host does not serve the lane. */
  discover(lane: string, signal: AbortSignal): Promise<{ json: unknown } | { refusal: string }> {
    const path = `/.well-known/takoform/${lane}`;
    const refusal = (error: unknown) => {
      const status = error instanceof HostError ? error.facts.status : (error as ConnectionError).status;
      if (status === 404 || status === 410) return { refusal: `${path} answers ${status}` };
      throw error;
    };
    return this.transport.description(path, () => this.call({ method: "GET", path }, signal).catch(refusal));
  }

  /** The path of an advertised URL. Any other origin is refused, so that the token stays with this one. */
  ownPath(advertised: string): string {
    const url = URL.parse(advertised);
    if (url?.origin === this.transport.origin && url.href === url.origin + url.pathname) return url.pathname;
    throw new ProtocolError(`discovery names ${advertised}, which is not a plain URL on ${this.transport.origin}.`);
  }
}

export async function unlessAbsent<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (isRefusal(error, "absent") && [404, 410].includes(error.facts.status!)) return undefined;
    throw error;
  }
}

/** Checks a document's shape. Members that the schema does not name are ignored. */
export function parse<Schema extends v.GenericSchema>(
  schema: Schema,
  json: unknown,
  what: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new ProtocolError(`in ${what}, at ${v.getDotPath(issue) ?? "the top"}: ${issue.message}.`);
}

/** An id that is safe in a path, in state and on a terminal. */
export const Id = v.pipe(v.string(), v.regex(/^[A-Za-z0-9][\w.-]{0,127}$/));

export const Members = v.custom<Record<string, unknown>>(isRecord, "an object is expected");

export function query(parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return given.map(([key, value]) => `${key}=${encodeURIComponent(value!)}`).join("&");
}

function decode(reply: Reply): unknown {
  try {
    return parseJson(new TextDecoder("utf-8", { fatal: true }).decode(reply.bytes));
  } catch (error) {
    // Node quotes a few characters around the fault, which may be too few of a secret to recognise it by.
    const reason = (error as Error).message.replace(/, (?:\.{3})?".*$/s, "");
    throw new ProtocolError(`it is not valid JSON (${reason}).`);
  }
}
