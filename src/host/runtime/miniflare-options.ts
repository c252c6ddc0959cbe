import { createReadStream, readFileSync } from "node:fs";
import { RequestListener } from "node:http";
import { join } from "node:path";
import type { MiniflareOptions } from "miniflare";
import { COMPATIBILITY_DATE } from "./workerd/compatibility";

const LOOPBACK = "127.0.0.1";

/** The one configuration that workerd ever has. Workers come and go inside it, so no deployment restarts it. */
export function miniflareOptions(dataDir: string, secret: string): MiniflareOptions {
  const durable = (className: string) => ({ className, useSQLite: true });
  return {
    // The name is part of the path of the databases and queues.
    name: "supervisor",
    modules: [{ type: "ESModule", path: "supervisor.mjs", contents: bundled("supervisor") }],
    compatibilityDate: COMPATIBILITY_DATE,
    cf: false,
    host: LOOPBACK,
    unsafeDirectSockets: [
      { host: LOOPBACK, proxy: true },
      { host: LOOPBACK, entrypoint: "Control" },
    ],
    bindings: { SECRET: secret, GUEST_SOURCE: bundled("guest") },
    workerLoaders: { LOADER: {} },
    serviceBindings: {
      FILES: { node: fileServer(secret) },
      // workerd checks the address after resolving it, so no name or redirect leads a Worker to this machine.
      INTERNET: { network: { allow: ["public"], tlsOptions: { trustBrowserCas: true } } },
    },
    defaultPersistRoot: dataDir,
    kvNamespaces: ["KV"],
    r2Buckets: ["OBJECTS"],
    durableObjects: {
      DATABASES: durable("DatabaseStore"),
      BROKER: { ...durable("Broker"), unsafePreventEviction: true },
    },
  };
}

/** Gives the supervisor the files that a plan names. It sits behind a loopback port of miniflare's, hence the secret. */
function fileServer(secret: string): RequestListener {
  return ({ headers }, response) => {
    if (headers.authorization !== secret) return void response.writeHead(401).end();
    const file = createReadStream(decodeURIComponent(String(headers.source)));
    file.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(404).end())).pipe(response);
    response.on("close", () => file.destroy());
  };
}

/** The path starts at the package's root, so that it also holds when this file runs from src/. */
function bundled(name: string): string {
  return readFileSync(join(__dirname, "../../../lib/host/runtime/workerd", `${name}.workerd.mjs`), "utf8");
}
