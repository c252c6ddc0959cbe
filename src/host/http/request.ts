import { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { grammarProblem } from "../../forms/grammars";
import { Grammar } from "../../forms/types";
import { atMost, closed, decodeJson, Shape, Shaped } from "../input";
import { Reason, Refusal, refuseProblems } from "../refusal";

const GENERATION: Grammar = { pattern: /^[1-9]\d{0,18}$/, rule: "a positive decimal number" };

/** A request that has matched a route. */
export class Request {
  private bytes?: Promise<Buffer>;

  constructor(
    private readonly message: IncomingMessage,
    /** With the origin that the caller used, which behind a proxy is not the one that the Host listens on. */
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

  /** The generation fence. The body may carry it instead, or as well. */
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

  /** The query, which may hold these keys, once each, and no others. */
  query<const S extends Shape>(shape: S): Shaped<S> {
    const query = Object.fromEntries(this.url.searchParams);
    if (Object.keys(query).length < this.url.searchParams.size) {
      throw new Refusal("badRequest", "The query has a key twice.");
    }
    return closed("The query", query, shape);
  }

  /** The body as it arrives. Giving up on it leaves the connection open for the refusal. */
  stream(limit: number, reason: Reason = "tooLarge"): AsyncIterable<Uint8Array> {
    return atMost(limit, this.message.iterator({ destroyOnReturn: false }), reason);
  }

  body(): Promise<Buffer> {
    return (this.bytes ??= buffer(this.stream(this.maxBodyBytes)));
  }

  async json<const S extends Shape>(shape: S): Promise<Shaped<S>> {
    if (!/^application\/json\s*(?:;|$)/i.test(this.header("Content-Type") ?? "")) {
      throw new Refusal("badMediaType", "Send the body as application/json.");
    }
    return closed("The body", decodeJson("The body", await this.body(), "badRequest"), shape);
  }

  async expectNoBody(): Promise<void> {
    if ((await this.body()).length > 0) throw new Refusal("badRequest", "This request takes no body.");
  }
}
