import { randomUUID } from "node:crypto";
import { ArtifactLimits, contentDigest, LocalArtifact } from "../../forms/artifact";
import { canonicalJson } from "../../forms/json";
import { materialize, toWire } from "../../forms/spec";
import { Identity, Lane, Spec } from "../../forms/types";
import { Answer, Api, parse, query, unlessAbsent } from "../api";
import { isRefusal, notServed, ProtocolError } from "../errors";
import { Memo, unattended } from "../memo";
import { Timing } from "../retry";
import { Transport } from "../transport";
import { Address, Call, CreateRequest, Desired, Fence, Progress, Resource, Wire } from "../types";
import { pollPause } from "../wait";
import * as documents from "./documents";
import { EarlyReads } from "./early-reads";
import { Remover } from "./remover";
import { Support } from "./support";
import { Uploader } from "./upload";

/** Lanes v1alpha3, v1beta1 and v1, which address a resource by its FormRef and name. */
export class FormRefWire implements Wire {
  private readonly api: Api;
  private readonly base: string;
  private readonly uploader: Uploader;
  private readonly remover: Remover;
  private readonly discovery: Promise<string | undefined>;
  private readonly reviews = new Memo<string>();
  private readonly uploads = new Memo<void>();
  private readonly checks = new EarlyReads((path, signal) =>
    this.served(unlessAbsent(this.api.once({ method: "GET", path }, signal))),
  );
  private readonly support = new Support((path) => this.served(this.api.describe(this.base + path, this.signal)));

  constructor(
    private readonly lane: Lane,
    transport: Transport,
    private readonly timing: Timing,
    private readonly signal: AbortSignal,
  ) {
    this.api = new Api(transport, documents.readError);
    this.base = `/apis/forms.takoform.com/${lane.name}`;
    this.uploader = new Uploader(this.api, this.base, (accepted, until) => this.resultOf(accepted, until));
    this.remover = new Remover(this.api, this.checks);
    this.discovery = unattended(this.discover());
  }

  refusal(): Promise<string | undefined> {
    return this.discovery;
  }

  lacks(identity: Identity, spec: Spec, space?: string): Promise<string[]> {
    return this.support.lacks(identity, spec, space);
  }

  artifactLimits(identity: Identity): Promise<ArtifactLimits> {
    return this.support.artifactLimits(identity);
  }

  async offering(): Promise<undefined> {
    return undefined;
  }

  async read(address: Address, { signal }: Call): Promise<Resource | undefined> {
    const answer = await this.served(this.api.find(this.exactPath(address), signal));
    return answer && documents.readResource(answer.json, address);
  }

  locate(artifact: LocalArtifact): ReturnType<Wire["locate"]> {
    const manifestDigest = contentDigest(artifact);
    const upload = ({ signal }: Call) => this.uploads.get(manifestDigest, () => this.uploader.upload(artifact, signal));
    return { spec: { manifestDigest }, upload };
  }

  anticipate(desired: Desired, fence?: Fence): Promise<unknown> {
    const document = this.document(desired, desired.spec);
    return this.reviews.get(canonicalJson([document, fence?.generation]), () =>
      this.prepare(document, fence, this.signal),
    );
  }

  async prepareCreate(desired: Desired, { signal }: Call): Promise<CreateRequest> {
    const { body } = await this.reviewed(this.document(desired, desired.spec), undefined, signal);
    return { key: randomUUID(), body };
  }

  async create(address: Address, { key, body }: CreateRequest, { signal }: Call): Promise<Progress> {
    return this.put(address, body, { "idempotency-key": key, "if-none-match": "*" }, signal);
  }

  async update(fence: Fence, spec: Spec, call: Call): Promise<Progress> {
    const { body, early } = await this.reviewed(this.document(fence, spec), fence, call.signal);
    const headers = { "idempotency-key": randomUUID(), "takoform-expected-generation": fence.generation };
    call.sending?.();
    return this.put(fence, body, headers, call.signal).catch((error: unknown) => {
      if (early && isRefusal(error, "invalid")) return this.update(fence, spec, call);
      throw error;
    });
  }

  expectDelete(address: Address): void {
    this.checks.expect(this.exactPath(address), this.signal);
  }

  async delete(fence: Fence, { signal, sending }: Call): Promise<Progress> {
    const answer = await this.remover.remove(this.exactPath(fence), fence, signal, sending);
    return answer?.status === 202 ? this.progress(fence, answer) : { state: "done" };
  }

  async poll(address: Address, operation: string, { signal }: Call): Promise<Progress> {
    const answer = await this.served(this.api.find(`${this.base}/operations/${encodeURIComponent(operation)}`, signal));
    return answer ? this.progress(address, answer, operation) : { state: "expired" };
  }

  private async discover(): Promise<string | undefined> {
    const found = await this.api.discover(this.lane.name, this.signal);
    if ("refusal" in found) return found.refusal;
    const [base] = documents.readDiscovery(found.json, this.lane).map((url) => this.api.ownPath(url));
    if (base !== this.base) throw new ProtocolError(`discovery puts the API at ${base}, not at ${this.base}.`);
    return undefined;
  }

  /** The API's path is fixed, so a request that changes nothing goes out beside discovery. Its answer counts after it. */
  private async served<T>(request?: Promise<T>): Promise<T> {
    if (request) unattended(request);
    const refusal = await this.discovery;
    if (refusal) throw notServed(this.lane, refusal);
    return request!;
  }

  private path({ identity, name }: Address): string {
    return `${this.base}/resources/${this.lane.family}/${identity.form.kind}/${encodeURIComponent(name)}`;
  }

  private exactPath(address: Address): string {
    const members = { ...address.identity.ref!, group: this.lane.family };
    const identity = Object.fromEntries(this.lane.identityQuery.map((key) => [key, members[key]]));
    return `${this.path(address)}?${query({ space: address.space, ...identity })}`;
  }

  private document({ identity, space, name }: Address, spec: Spec): object {
    const { form, ref } = identity;
    const apiVersion = this.lane.family;
    const wire = toWire(form, materialize(form, spec, this.lane), (reference) => ({ apiVersion, ...reference }));
    return { apiVersion, kind: form.kind, form: { formRef: ref }, metadata: { name, space }, spec: wire };
  }

  private async prepare(document: object, fence: Fence | undefined, signal: AbortSignal): Promise<string> {
    const headers = { "takoform-expected-generation": fence?.generation };
    const request = {
      method: "POST",
      path: `${this.base}/resources/prepare`,
      headers,
      body: canonicalJson(document),
    } as const;
    return parse(documents.Review, (await this.served(this.api.call(request, signal))).json, "a review").review
      .prepareDigest;
  }

  /** The body of an apply. It uses the review from `anticipate` if there is one, and only once. */
  private async reviewed(document: object, fence: Fence | undefined, signal: AbortSignal) {
    const anticipated = await this.reviews.take(canonicalJson([document, fence?.generation]))?.catch(() => undefined);
    const prepareDigest = anticipated ?? (await this.prepare(document, fence, signal));
    const body = canonicalJson({ ...document, review: { prepareDigest }, expectedUid: fence?.uid });
    return { body, early: anticipated !== undefined };
  }

  private async put(
    address: Address,
    body: string,
    headers: Record<string, string>,
    signal: AbortSignal,
  ): Promise<Progress> {
    await this.served();
    const answer = await this.api.call({ method: "PUT", path: this.path(address), headers, body }, signal);
    if (answer.status === 202) return this.progress(address, answer);
    return { state: "done", resource: documents.readResource(answer.json, address) };
  }

  private progress(address: Address, { json, retryAfterMs }: Answer, expectedId?: string): Progress {
    const { id, done, uid, result, error } = documents.readOperation(json, expectedId);
    if (!done) return { state: "pending", operation: id, uid, retryAfterMs };
    if (error) return { state: "failed", error, uid };
    return { state: "done", resource: result?.resource ? documents.readResource(result.resource, address) : undefined };
  }

  private async resultOf(accepted: unknown, signal: AbortSignal): Promise<unknown> {
    let operation = documents.readOperation(accepted);
    let answer: Answer | undefined;
    for (let attempt = 0; !operation.done; attempt++) {
      await pollPause(this.timing, attempt, signal, answer?.retryAfterMs);
      answer = await this.api.call({ method: "GET", path: `${this.base}/operations/${operation.id}` }, signal);
      operation = documents.readOperation(answer.json, operation.id);
    }
    if (operation.error) throw operation.error;
    return operation.result;
  }
}
