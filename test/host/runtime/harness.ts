import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ProxyAgent, request } from "undici";
import { sha256 } from "../../../src/forms/json";
import { startRuntime } from "../../../src/host/runtime";

const MEDIA_TYPES = {
  js: "application/javascript+module",
  txt: "text/plain",
  bin: "application/octet-stream",
  wasm: "application/wasm",
  html: "text/html",
  map: "application/source-map+json",
};

/** A Worker that answers with the result of `probe`, with helpers that turn results into JSON. */
const probeSource = (probe) => `
  const text = (bytes) => new Response(bytes).text();
  const outcome = async (call) => { try { await call(); return "ok"; } catch (error) { return error.name; } };
  const streamOf = (...chunks) => ReadableStream.from(chunks.map((chunk) => new TextEncoder().encode(chunk)));
  export default {
    async fetch(request, env) {
      try { return Response.json({ result: await (async () => { ${probe} })() }); }
      catch (error) { return Response.json({ error: error.stack }); }
    },
  };`;

/** A runtime behind a server, as the control plane sets it up. Each worker's uid is its name. */
export class TestHost {
  folder = mkdtempSync(join(tmpdir(), "takoform runtime é-"));
  lines = [];
  plan = { workers: [], routes: [], crons: [], queues: [] };
  versions = 0;
  runtime;
  server;
  port;
  dispatcher;

  async start(options = {}) {
    const log = (line) => this.lines.push(line);
    this.runtime = await startRuntime({ dataDir: join(this.folder, "data"), log, ...options });
    this.server = createServer((req, res) => this.runtime.serve(req, res) || res.end("control plane"));
    this.runtime.attach(this.server);
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.port = this.server.address().port;
    const requestTls = { ca: readFileSync(this.runtime.caFile) };
    this.dispatcher = new ProxyAgent({ uri: `http://127.0.0.1:${this.port}`, requestTls });
    await this.apply({});
  }

  async stop() {
    await this.dispatcher.destroy();
    this.server.close().closeAllConnections();
    await this.runtime.close();
  }

  async dispose() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  artifact(contents, kind = "WorkerBundle") {
    const files = Object.entries(contents).map(([path, content]) => {
      const source = join(this.folder, sha256(content));
      writeFileSync(source, content);
      const mediaType = MEDIA_TYPES[path.split(".").pop()];
      return { path, source, mediaType, size: Buffer.byteLength(content), digest: `sha256:${sha256(content)}` };
    });
    return { kind, mainModule: files[0].path, files };
  }

  /** `code` is the main module's text, or files with the main module first. `bindings` maps names to [kind, uid, more?]. */
  version(code, { bindings = {}, ...rest } = {}) {
    return {
      uid: `version-${++this.versions}`,
      weight: 10000,
      bundle: code && this.artifact(typeof code === "string" ? { "index.js": code } : code),
      handlers: ["fetch"],
      vars: {},
      bindings: Object.entries(bindings).map(([name, [kind, target, more]]) => ({ name, kind, target, ...more })),
      ...rest,
    };
  }

  apply(changes) {
    this.plan = { ...this.plan, ...changes };
    return this.runtime.apply(this.plan);
  }

  deploy(name, ...versions) {
    const hostname = `${name}.localhost`;
    return this.apply({
      workers: [...this.plan.workers.filter(({ uid }) => uid !== name), { uid: name, name, versions }],
      routes: [...this.plan.routes.filter((route) => route.hostname !== hostname), { hostname, worker: name }],
    });
  }

  request(name, path = "/", options = {}) {
    return request(`https://${name}.localhost${path}`, { dispatcher: this.dispatcher, ...options });
  }

  async fetch(name, path, options) {
    const { statusCode, headers, body } = await this.request(name, path, options);
    return { status: statusCode, headers, text: await body.text() };
  }

  /** Runs the body of an async function in a new Worker, and returns its result. */
  async run(probe, bindings = {}, vars = {}, more = {}) {
    await this.deploy("probe", this.version(probeSource(probe), { bindings, vars, ...more }));
    const { status, text } = await this.fetch("probe");
    if (status !== 200) throw new Error(`The probe answered ${status}: ${this.lines.join("\n")}`);
    const { result, error } = JSON.parse(text);
    if (error) throw new Error(error);
    return result;
  }

  /** What a worker has printed. */
  printed(name) {
    return this.lines.filter((line) => line.startsWith(`[${name}] `)).map((line) => line.slice(name.length + 3));
  }
}

/** A host for all the tests of a file. */
export function useHost(options) {
  const host = new TestHost();
  beforeAll(() => host.start(options));
  afterAll(() => host.dispose());
  return host;
}

/** Repeats a check until it stops throwing. */
export async function eventually(check) {
  for (const deadline = performance.now() + 15_000; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}

export const answering = (text) => `export default { fetch: () => new Response(${JSON.stringify(text)}) };`;
