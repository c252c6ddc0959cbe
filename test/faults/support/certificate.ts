import { X509Certificate } from "node:crypto";
import { createCertificate } from "../../../src/plugin/certificate";

/** A new key, and a self-signed certificate for localhost, both as PEM. */
export function selfSigned() {
  const { key, certificate } = createCertificate();
  return { key, cert: new X509Certificate(certificate).toString() };
}
