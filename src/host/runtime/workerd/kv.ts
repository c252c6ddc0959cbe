import { env, WorkerEntrypoint } from "cloudflare:workers";
import type * as api from "../../../../types/worker";
import { isPlain, readAll, asSizedBytes, utf8Length } from "./bytes";
import { checkFields, checkInteger, checkString } from "./checks";
import { failure } from "./failure";
import { KeySpace } from "./key-space";

const MAX_KEY_BYTES = 467;
const MAX_VALUE_BYTES = 26_214_400;

export class EdgeKVNamespace extends WorkerEntrypoint<{ target: string }> implements api.EdgeKVNamespace {
  async get(key: string): Promise<ArrayBuffer | null> {
    return (await this.getWithMetadata(key))?.value ?? null;
  }

  async getWithMetadata(key: string): Promise<api.KVEntry | null> {
    const { value, metadata } = await env.KV.getWithMetadata((await this.#keys()).storedKey(key), "arrayBuffer");
    return value && { value, ...(metadata && { metadata }) };
  }

  async put(key: string, value: api.Bytes, options: api.KVPutOptions = {}): Promise<void> {
    const stored = (await this.#keys()).storedKey(key);
    const { metadata, expirationTtlSeconds } = checkFields("options", options, ["metadata", "expirationTtlSeconds"]);
    const bytes = asSizedBytes(value);
    if (!bytes) throw new TypeError("The value must be a string, an ArrayBuffer or a typed array.");
    if (bytes.size > MAX_VALUE_BYTES) throw failure("value_too_large", `A value holds up to ${MAX_VALUE_BYTES} bytes.`);
    if (metadata !== undefined) checkMetadata(metadata);
    if (expirationTtlSeconds !== undefined) checkInteger("expirationTtlSeconds", expirationTtlSeconds, 60, 315_360_000);
    await env.KV.put(stored, await readAll(bytes), { metadata, expirationTtl: expirationTtlSeconds });
  }

  async delete(key: string): Promise<void> {
    await env.KV.delete((await this.#keys()).storedKey(key));
  }

  async list(options: api.PageOptions = {}): Promise<api.KVPage> {
    const keys = await this.#keys();
    const page = await env.KV.list(await keys.page(checkFields("options", options, ["prefix", "limit", "cursor"])));
    return {
      keys: page.keys.map(({ name }) => ({ name: keys.userKey(name) })),
      listComplete: page.list_complete,
      ...(page.cursor && { cursor: await keys.cursor(page.cursor) }),
    };
  }

  #keys(): Promise<KeySpace> {
    return KeySpace.of(this.ctx.props.target, MAX_KEY_BYTES);
  }
}

export async function eraseNamespace(uid: string): Promise<void> {
  const { prefix } = await KeySpace.of(uid, MAX_KEY_BYTES);
  for (let complete = false; !complete;) {
    const page = await env.KV.list({ prefix });
    for (const { name } of page.keys) await env.KV.delete(name);
    complete = page.list_complete;
  }
}

function checkMetadata(metadata: Record<string, string>): void {
  if (!isPlain(metadata)) throw new TypeError("metadata must be an object.");
  const keys = Object.keys(metadata);
  for (const key of keys) checkString(`metadata.${key}`, metadata[key]);
  if (keys.length > 64 || keys.some((key) => utf8Length(key) > 256) || utf8Length(JSON.stringify(metadata)) > 1024) {
    throw failure("metadata_too_large", "Metadata holds up to 64 keys of 256 bytes, and 1024 bytes of JSON in all.");
  }
}
