import { describeForm, findIdentity } from "../../forms/identity";
import { sha256 } from "../../forms/json";
import { FormRef, Grammar, Identity, Lane } from "../../forms/types";
import { Core } from "../core/core";
import { RecordOutcome } from "../core/replays";
import { Answer } from "../http/api";
import { Request } from "../http/request";
import { Refusal } from "../refusal";

const IDEMPOTENCY_KEY: Grammar = { pattern: /^[!-~]{1,255}$/, rule: "1 to 255 visible ASCII characters" };

/** What the routes of one FormRef lane share: the core, the lane, and helpers that read the lane's requests. */
export class LaneContext {
  /** The segments of a path that name a Form. */
  readonly formPath: string;
  /**
   * Unlike earlier lanes, v1 resolves references at prepare, lists its Forms, needs no idempotency key on observe, and
   * has standard services.
   */
  readonly isV1: boolean;

  constructor(
    readonly core: Core,
    readonly lane: Lane,
  ) {
    this.formPath = lane.family.includes("/") ? ":group/:groupVersion/:kind" : ":group/:kind";
    this.isV1 = lane.name === "v1";
  }

  identity(ref: FormRef): Identity {
    const identity = findIdentity(ref);
    if (identity?.lane === this.lane && this.core.supports(identity)) return identity;
    throw new Refusal("unknownForm", `This Host has no Form ${describeForm(ref)} on lane ${this.lane.name}.`);
  }

  formInPath({ params }: Request): { apiVersion: string; kind: string } {
    return { apiVersion: [params.group, params.groupVersion].filter(Boolean).join("/"), kind: params.kind };
  }

  /** The exact Form that a path and its query name together, and the query's space. */
  identityInQuery(request: Request): { identity: Identity; space?: string } {
    const keys = Object.fromEntries(this.lane.identityQuery.map((key) => [key, "string"] as const));
    const query: Record<string, string | undefined> = request.query({ ...keys, space: "string?" });
    const { apiVersion, kind } = this.formInPath(request);
    if ((query.group ?? apiVersion) !== apiVersion || (query.kind ?? kind) !== kind) {
      throw new Refusal("badRequest", "The path and the query name different Forms.");
    }
    const { definitionVersion = "", schemaDigest = "", space } = query;
    return { identity: this.identity({ apiVersion, kind, definitionVersion, schemaDigest }), space };
  }

  /** Runs `act` once for each idempotency key in a space. A repeated request must match the first byte for byte. */
  async runOnce(
    request: Request,
    space: string,
    act: (recordOutcome: RecordOutcome<Answer>) => Promise<Answer>,
  ): Promise<Answer> {
    const key = `${this.lane.name}/${space}/${request.idempotencyKey(IDEMPOTENCY_KEY)}`;
    const fences = ["If-None-Match", "If-Match", "Takoform-Expected-Generation"].map(
      (name) => request.header(name) ?? "",
    );
    const { pathname, search } = request.url;
    return this.core.replays.runOnce(
      key,
      [request.method, pathname, search, fences, sha256(await request.body())],
      act,
    );
  }
}
