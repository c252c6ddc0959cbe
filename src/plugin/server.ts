import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createSecureServer, ServerHttp2Session } from "node:http2";
import { AddressInfo } from "node:net";
import type { TLSSocket } from "node:tls";
import { Commons } from "../client/commons";
import { Lifecycle } from "../lifecycle/lifecycle";
import { createCertificate } from "./certificate";
import { answer } from "./grpc";
import { Methods, providerMethods } from "./provider";

/** How this process stands to Terraform. */
export interface Tenure {
  /** Says whether a certificate is that of the Terraform that is to be served now. */
  admits(caller: X509Certificate): boolean;
  /** Whether this process is to serve a plan that refreshes, once Terraform has validated the stack. */
  refreshFollows(): boolean;
  /** Terraform has ended one start of the plugin normally. */
  release(handshake: string): void;
}

/** Serves Terraform and nobody else: a caller must hold the key to its certificate. Gives the handshake's line. */
export async function serve(tenure: Tenure): Promise<string> {
  const commons = new Commons();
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
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const handshake = `1|6|tcp|127.0.0.1:${port}|grpc|${certificate.toString("base64").replace(/=+$/, "")}\n`;
  let lifecycle: Lifecycle | undefined;
  server.on("session", (session) => {
    session.on("error", () => undefined);
    const caller = (session.socket as TLSSocket).getPeerX509Certificate();
    if (!caller || !tenure.admits(caller)) return session.destroy();
    lifecycle = new Lifecycle(lifecycle?.opened);
    const methods = providerMethods(lifecycle, commons, tenure.refreshFollows());
    attend(session, lifecycle, methods, () => tenure.release(handshake));
  });
  return handshake;
}

/** One start of the plugin. */
function attend(session: ServerHttp2Session, lifecycle: Lifecycle, provider: Methods, release: () => void): void {
  // Terraform has died. Nothing could record a further mutation, so none is made.
  const abandon = () => process.exit(1);
  const methods = {
    ...provider,
    async Shutdown() {
      await lifecycle.close();
      session.off("close", abandon);
      release();
      return {};
    },
  };
  session.on("stream", (stream, headers) => answer(methods, headers[":path"]!, stream)).once("close", abandon);
}
