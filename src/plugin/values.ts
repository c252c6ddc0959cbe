import { Decoder, Encoder, ExtensionCodec } from "@msgpack/msgpack";
import { State, UNKNOWN } from "../lifecycle/values";

/** One of Terraform's values on the wire. */
export interface Value {
  readonly msgpack: Uint8Array;
}

/** Terraform writes an unknown as extension 0, or as extension 12 when it knows a little about it. */
const extensionCodec = new ExtensionCodec();
extensionCodec.register({
  type: 0,
  encode: (value) => (value === UNKNOWN ? Uint8Array.of(0) : null),
  decode: () => UNKNOWN,
});
extensionCodec.register({ type: 12, encode: () => null, decode: () => UNKNOWN });

const encoder = new Encoder({ extensionCodec });
const decoder = new Decoder({ extensionCodec });

export function encodeValue(state: State | null): Value {
  return { msgpack: encoder.encode(state) };
}

export function decodeValue({ msgpack }: Value): State | null {
  return decoder.decode(msgpack) as State | null;
}
