import { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { grammarProblem } from "../../forms/grammars";
import { Grammar } from "../../forms/types";
import { limitBytes, checkObject, decodeJson, Shape, Shaped } from "../input";
import { Reason, Refusal, refuseProblems } from "../refusal";

const GENERATION: Grammar = { pattern: /^[1-9]\d{0,18}$/, rule: "a positive decimal number" };

/** A request that has matched a route. */
export class Request {
  private bytes?: Promise<Buffer>;

  constructor(
    private readonly message: IncomingMessage,
    /** The URL as the caller wrote it. Behind a proxy, its origin is not the address that the Host listens on. */
    readonly url: URL,
    readonly params: Readonly<Record<string, string>>,
    private readonly maxBodyBytes: number,
  ) {}

  get method(): string {
    return this.message.method ?? "";
  }

  header(name: string): string | undefined {
    return this.message.headersDistinct[name.toLowerCase()]?.join(", ");
  }

  idempotencyKey(grammar: Grammar): string {
    const key = this.header("Idempotency-Key");
    refuseProblems("badRequest", [grammarProblem("Idempotency-Key", key, grammar)]);
    return key as string;
  }

  /** The generation that the caller expects, from the header or the body. If both give one, they must agree. */
  expectedGeneration(inBody?: string): string | undefined {
    const fence = this.header("Takoform-Expected-Generation") ?? inBody;
    if (fence === undefined) return undefined;
    if (fence !== (inBody ?? fence))
      throw new Refusal("badRequest", "The header and the body expect different generations.");
    refuseProblems("badRequest", [grammarProblem("The expected generation", fence, GENERATION)]);
    return fence;
  }

  requiredGeneration(): string {
    const fence = this.expectedGeneration();
    if (fence === undefined) throw new Refusal("noFence", "Send the header Takoform-Expected-Generation.");
    return fence;
  }

  /** Parses the query string, which may hold each key of `shape` once, and no other key. */
  query<const S extends Shape>(shape: S): Shaped<S> {
    const query = Object.fromEntries(this.url.searchParams);
    if (Object.keys(query).length < this.url.searchParams.size) {
      throw new Refusal("badRequest", "The query has a key twice.");
    }
    return checkObject("The query", query, shape);
  }

  /** Streams the body. A reader that stops early leaves the connection open, so that an error can still be sent. */
  stream(limit: number, reason: Reason = "tooLarge"): AsyncIterable<Uint8Array> {
    return limitBytes(limit, this.message.iterator({ destroyOnReturn: false }), reason);
  }

  body(): Promise<Buffer> {
    return (this.bytes ??= buffer(this.stream(this.maxBodyBytes)));
  }

  async json<const S extends Shape>(shape: S): Promise<Shaped<S>> {
    if (!/^application\/json\s*(?:;|$)/i.test(this.header("Content-Type") ?? "")) {
      throw new Refusal("badMediaType", "Send the body as application/json.");
    }
    return checkObject("The body", decodeJson("The body", await this.body(), "badRequest"), shape);
  }

  async expectNoBody(): Promise<void> {
    if ((await this.body()).length > 0) throw new Refusal("badRequest", "This request takes no body.");
  }
}
