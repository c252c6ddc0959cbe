import { ServerHttp2Stream } from "node:http2";
import { messageType } from "./messages";
import { Methods, Request } from "./provider";

const STATUS = { ok: 0, unimplemented: 12, internal: 13 };
/** A compression flag, then the message's length. */
const PREFIX_BYTES = 5;
const HEADERS = { ":status": 200, "content-type": "application/grpc" };

/** Answers one unary gRPC call. */
export function answer(methods: Methods, path: string, stream: ServerHttp2Stream): void {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const refuse = (status: number, message: string) => {
    const trailers = { "grpc-status": status, "grpc-message": encodeURIComponent(message) };
    if (!stream.destroyed) stream.respond({ ...HEADERS, ...trailers }, { endStream: true });
  };
  const respond = (response: object) => {
    const message = messageType(`${name}Response`).encode(response).finish();
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(message.length, 1);
    if (stream.destroyed) return;
    stream.respond(HEADERS, { waitForTrailers: true });
    stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": STATUS.ok }));
    stream.end(Buffer.concat([prefix, message]));
  };

  stream.on("error", () => undefined); // Terraform resets the calls that it no longer waits for.
  if (!Object.hasOwn(methods, name)) return refuse(STATUS.unimplemented, `${name} is not implemented`);
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  stream.once("end", async () => {
    try {
      const request = messageType(`${name}Request`).decode(Buffer.concat(chunks).subarray(PREFIX_BYTES));
      respond(await methods[name](request as unknown as Request));
    } catch (error) {
      refuse(STATUS.internal, String(error));
    }
  });
}
