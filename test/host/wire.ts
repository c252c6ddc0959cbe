import { createHash, randomUUID } from "node:crypto";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { toWire } from "../../src/forms/spec";

export const MODULE = "application/javascript+module";
export const FENCE = "Takoform-Expected-Generation";

export const formUrl = (kind, version) => `https://edge.forms.takoform.com/forms/${kind}/${version}/`;

export const hex = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** An answer's status and error code. */
export const outcome = ({ status, body }) => [status, body?.error?.code ?? body?.code];

/** The message of a refusal or of a failed Operation. */
export const message = ({ body }) => body.error?.message ?? body.detail;

/** Plain HTTP to a Host. A header given as undefined is left out. */
export async function send(host, method, path, body, headers = {}) {
  const all = {
    Authorization: `Bearer ${host.token}`,
    "Content-Type": "application/json",
    Connection: "close",
    ...headers,
  };
  const response = await fetch(host.endpoint + path, {
    method,
    headers: Object.entries(all).filter(([, value]) => value !== undefined),
    body: body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = text && response.headers.get("Content-Type")?.includes("json");
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** The requests of one lane. Specs are written with references as names. */
class Wire {
  constructor(host, lane, space = "test") {
    Object.assign(this, { host, lane: laneOf(lane), space });
  }

  identity = (kind) => defaultIdentity(formOf(kind), this.lane);

  send(method, path, body, headers) {
    const key = method === "GET" ? {} : { "Idempotency-Key": randomUUID() };
    return send(this.host, method, `/apis/forms.takoform.com/${this.lane.name}${path}`, body, { ...key, ...headers });
  }

  async make(kind, name, spec, extra) {
    const answer = await this.create(kind, name, spec, extra);
    if (answer.status >= 300 || answer.body.error) throw new Error(JSON.stringify(answer.body));
    return answer;
  }

  /** Makes a bundle or a migration set of `files`, which maps paths to text. */
  async files(kind, name, files, extra) {
    const mediaType = { WorkerBundle: MODULE, SQLiteMigrationSet: "application/sql" }[kind] ?? "text/html";
    const entries = Object.entries(files).map(([path, text]) => ({ path, text, mediaType }));
    return this.make(kind, name, await this.publish(formOf(kind).artifact, entries), extra);
  }

  /** Makes a worker, and a bundle, a version and a deployment of the same name. */
  async deployed(name, version = {}, code = "export default {}") {
    await this.make("ModuleWorker", name);
    await this.files("WorkerBundle", `${name}-code`, { "index.js": code });
    await this.version(name, `${name}-v1`, version);
    await this.make("WorkerDeployment", `${name}-live`, only(name, `${name}-v1`));
  }

  version(worker, name, spec, extra) {
    return this.create(
      "WorkerVersion",
      name,
      { worker, bundle: `${worker}-code`, handlers: ["fetch"], ...spec },
      extra,
    );
  }
}

export function only(worker, workerVersion) {
  return { worker, versions: [{ workerVersion, weight: 10000 }] };
}

export class FormRefWire extends Wire {
  path = (kind, name) => `/resources/${this.lane.family}/${kind}/${name}`;

  query(kind) {
    const { apiVersion: group, ...ref } = this.identity(kind).ref;
    const keys = this.lane.identityQuery.map((key) => [key, { group, ...ref }[key]]);
    return `?${new URLSearchParams([["space", this.space], ...keys])}`;
  }

  document(kind, name, spec = {}) {
    const apiVersion = this.lane.family;
    const wire = toWire(formOf(kind), spec, (reference) => ({ apiVersion, ...reference }));
    return {
      apiVersion,
      kind,
      form: { formRef: this.identity(kind).ref },
      metadata: { name, space: this.space },
      spec: wire,
    };
  }

  /** Prepares, and returns the refusal or a function that sends the same apply each time it is called. */
  async prepared(kind, name, spec, generation) {
    const document = this.document(kind, name, spec);
    const prepared = await this.send("POST", "/resources/prepare", document, { [FENCE]: generation });
    if (prepared.status !== 200) return () => prepared;
    const body = { ...document, review: { prepareDigest: prepared.body.review.prepareDigest } };
    const fixed = {
      "Idempotency-Key": randomUUID(),
      ...(generation ? { [FENCE]: generation } : { "If-None-Match": "*" }),
    };
    return (headers, members) =>
      this.send("PUT", this.path(kind, name), { ...body, ...members }, { ...fixed, ...headers });
  }

  async create(kind, name, spec) {
    return (await this.prepared(kind, name, spec))();
  }

  async update(kind, name, spec) {
    return (await this.prepared(kind, name, spec, (await this.read(kind, name)).body.metadata.generation))();
  }

  read(kind, name) {
    return this.send("GET", this.path(kind, name) + this.query(kind));
  }

  async delete(kind, name, headers) {
    const generation = (await this.read(kind, name)).body.metadata?.generation;
    return this.send("DELETE", this.path(kind, name) + this.query(kind), undefined, {
      [FENCE]: generation,
      ...headers,
    });
  }

  async isReady(kind, name) {
    return (await this.read(kind, name)).body.status.conditions[0].status === "True";
  }

  manifest(kind, entries) {
    const key = kind === "WorkerBundle" ? "name" : "path";
    const list = entries.map(({ path, text, mediaType }) => ({
      [key]: path,
      mediaType,
      size: Buffer.byteLength(text),
      digest: `sha256:${hex(text)}`,
    }));
    const content = kind === "WorkerBundle" ? { mainModule: entries[0].path, modules: list } : { files: list };
    return { apiVersion: "artifacts.takoform.com/v1alpha1", kind, ...content };
  }

  async publish(kind, entries) {
    const { body } = await this.send("POST", "/artifacts/uploads", { manifest: this.manifest(kind, entries) });
    const upload = `/artifacts/uploads/${body.uploadId}`;
    for (const { text } of entries) await this.send("PUT", `${upload}/blobs/sha256:${hex(text)}`, text);
    return (await this.send("POST", `${upload}/commit`)).body;
  }
}

export class V2Wire extends Wire {
  uids = new Map();

  spec(kind, spec = {}) {
    return toWire(formOf(kind), spec, ({ name }) => ({ resourceUid: this.uids.get(name) ?? "res_none" }));
  }

  async create(kind, name, spec, extra, headers) {
    const body = { form: this.identity(kind)?.url, space: this.space, name, spec: this.spec(kind, spec), ...extra };
    const answer = await this.send("POST", "/resources", body, headers);
    if (answer.body.resourceUid) this.uids.set(name, answer.body.resourceUid);
    return answer;
  }

  async change(method, name, body, headers) {
    const generation = String((await this.read(undefined, name)).body.generation);
    return this.send(method, `/resources/${this.uids.get(name)}`, body, { [FENCE]: generation, ...headers });
  }

  update = (kind, name, spec, extra, headers) =>
    this.change("PUT", name, { spec: this.spec(kind, spec), ...extra }, headers);
  delete = (_kind, name, headers) => this.change("DELETE", name, undefined, headers);
  read = (_kind, name) => this.send("GET", `/resources/${this.uids.get(name)}`);

  async isReady(kind, name) {
    const { observed } = (await this.read(kind, name)).body;
    return formOf(kind).evidence.every((member) => observed[member]);
  }

  async store(folder, text, extension = "") {
    const path = `/store/${folder}/${hex(text)}${extension}`;
    await send(this.host, "PUT", path, text);
    return { url: this.host.endpoint + path, sha256: hex(text) };
  }

  async publish(kind, entries) {
    const files = [];
    for (const { text, ...entry } of entries) files.push({ ...entry, ...(await this.store("blobs", text)) });
    const manifest = JSON.stringify({ entrypoint: kind === "WorkerBundle" ? files[0].path : undefined, files });
    return { artifact: await this.store("manifests", manifest, ".json") };
  }
}

export function wireOf(host, lane, space) {
  return new (lane === "v2" ? V2Wire : FormRefWire)(host, lane, space);
}
