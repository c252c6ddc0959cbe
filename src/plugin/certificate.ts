import { generateKeyPairSync, sign } from "node:crypto";

// Terraform starts the plugin several times a command, and loading a certificate library costs more than all the rest
// of a start. The certificate has one fixed shape, so it is written out here in DER.

function der(tag: number, ...parts: Buffer[]): Buffer {
  const { length } = Buffer.concat(parts);
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), ...parts]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, "hex"));
const integer = (value: number) => der(0x02, Buffer.of(value));

const LOCALHOST = Buffer.from("localhost");
const ECDSA_WITH_SHA256 = sequence(oid("2a8648ce3d040302"));
const COMMON_NAME = sequence(der(0x31, sequence(oid("550403"), der(0x0c, LOCALHOST))));
const ALTERNATIVE_NAME = sequence(oid("551d11"), der(0x04, sequence(der(0x82, LOCALHOST))));
const ALWAYS = sequence(der(0x17, Buffer.from("000101000000Z")), der(0x18, Buffer.from("99991231235959Z")));

/** A new key, which never leaves this process, and a self-signed certificate for localhost. */
export function createCertificate(): { key: string; certificate: Buffer } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signed = sequence(
    der(0xa0, integer(2)),
    integer(1),
    ECDSA_WITH_SHA256,
    COMMON_NAME,
    ALWAYS,
    COMMON_NAME,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(ALTERNATIVE_NAME)),
  );
  return {
    key: privateKey.export({ type: "sec1", format: "pem" }).toString(),
    certificate: sequence(signed, ECDSA_WITH_SHA256, der(0x03, Buffer.of(0), sign("sha256", signed, privateKey))),
  };
}
