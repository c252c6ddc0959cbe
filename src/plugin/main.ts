import { X509Certificate } from "node:crypto";
import { createSecureServer } from "node:http2";
import { AddressInfo } from "node:net";
import type { TLSSocket } from "node:tls";
import { Lifecycle } from "../lifecycle/lifecycle";
import { createCertificate } from "./certificate";
import { answer } from "./grpc";
import { providerMethods } from "./provider";

/** How long to wait for Terraform to connect, in case it was killed first. */
const CONNECT_WITHIN = 60_000;

/** Serves Terraform, which started this process, and nobody else: a caller must hold the key to its certificate. */
function serve(terraformCertificate: X509Certificate): void {
  const lifecycle = new Lifecycle();
  const methods = {
    ...providerMethods(lifecycle),
    async Shutdown() {
      lifecycle.close();
      return process.exit(0);
    },
  };
  const { key, certificate } = createCertificate();
  const server = createSecureServer({
    key,
    cert: new X509Certificate(certificate).toString(),
    // The caller's certificate is compared with Terraform's below. Naming an authority would make Node load all its own.
    ca: [],
    requestCert: true,
    rejectUnauthorized: false,
    maxSessionMemory: 256,
  });
  const abandoned = setTimeout(() => process.exit(1), CONNECT_WITHIN);
  server.on("session", (session) => {
    session.on("error", () => undefined);
    const caller = (session.socket as TLSSocket).getPeerX509Certificate();
    if (!caller?.raw.equals(terraformCertificate.raw)) return session.destroy();
    clearTimeout(abandoned);
    session.on("stream", (stream, headers) => answer(methods, headers[":path"]!, stream));
    // Terraform has died. Nothing could record a further mutation, so none is made.
    session.once("close", () => process.exit(1));
  });
  server.listen(0, "127.0.0.1", () => {
    const { port } = server.address() as AddressInfo;
    process.stdout.write(`1|6|tcp|127.0.0.1:${port}|grpc|${certificate.toString("base64").replace(/=+$/, "")}\n`);
  });
  // Ctrl-C reaches the whole process group. Terraform then calls StopProvider, and saves what the steps return.
  process.on("SIGINT", () => undefined).on("SIGTERM", () => undefined);
}

if (process.env.PLUGIN_CLIENT_CERT) {
  serve(new X509Certificate(process.env.PLUGIN_CLIENT_CERT));
} else {
  process.stderr.write(
    "This is a Terraform plugin. Terraform starts it, with mutual TLS: unset TF_DISABLE_PLUGIN_TLS.\n",
  );
  process.exitCode = 1;
}
