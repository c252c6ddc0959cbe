import { X509Certificate } from "node:crypto";
import { createSecureServer } from "node:http2";
import { AddressInfo } from "node:net";
import { Lifecycle } from "../lifecycle/lifecycle";
import { createCertificate } from "./certificate";
import { answer } from "./grpc";
import { providerMethods } from "./provider";

/** How long to wait for Terraform to connect, in case it was killed first. */
const CONNECT_WITHIN = 60_000;

/** Serves Terraform, which started this process, and nobody else: a caller must hold the key to its certificate. */
function serve(terraformCertificate: string): void {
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
    ca: terraformCertificate,
    requestCert: true,
    rejectUnauthorized: true,
    maxSessionMemory: 256,
  });
  const abandoned = setTimeout(() => process.exit(1), CONNECT_WITHIN);
  server.on("session", (session) => {
    clearTimeout(abandoned);
    // Terraform has died. Nothing could record a further mutation, so none is made.
    session.on("error", () => undefined).once("close", () => process.exit(1));
  });
  server.on("stream", (stream, headers) => answer(methods, headers[":path"]!, stream));
  server.listen(0, "127.0.0.1", () => {
    const { port } = server.address() as AddressInfo;
    process.stdout.write(`1|6|tcp|127.0.0.1:${port}|grpc|${certificate.toString("base64").replace(/=+$/, "")}\n`);
  });
  // Ctrl-C reaches the whole process group. Terraform then calls StopProvider, and saves what the steps return.
  process.on("SIGINT", () => undefined).on("SIGTERM", () => undefined);
}

if (process.env.PLUGIN_CLIENT_CERT) {
  serve(process.env.PLUGIN_CLIENT_CERT);
} else {
  process.stderr.write(
    "This is a Terraform plugin. Terraform starts it, with mutual TLS: unset TF_DISABLE_PLUGIN_TLS.\n",
  );
  process.exitCode = 1;
}
