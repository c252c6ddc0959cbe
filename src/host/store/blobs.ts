import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HEX_DIGEST } from "../../forms/grammars";
import { Refusal } from "../refusal";
import { PRIVATE_FILE, PRIVATE_FOLDER, syncFolder } from "./files";

/** Files named by the hex SHA-256 of their bytes. */
export class Blobs {
  private readonly incoming: string;

  constructor(
    private readonly folder: string,
    private readonly durable: boolean,
  ) {
    this.incoming = join(folder, "incoming");
    rmSync(this.incoming, { recursive: true, force: true });
    mkdirSync(this.incoming, { recursive: true, mode: PRIVATE_FOLDER });
  }

  pathOf(hex: string): string {
    if (!HEX_DIGEST.pattern.test(hex)) throw new Refusal("badRequest", `A digest must be ${HEX_DIGEST.rule}.`);
    return join(this.folder, hex);
  }

  /** Undefined if the blob is not here. */
  sizeOf(hex: string): number | undefined {
    return statSync(this.pathOf(hex), { throwIfNoEntry: false })?.size;
  }

  /** Stores the bytes, or throws if their SHA-256 is not `hex`. */
  async write(hex: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const [path, temporary] = [this.pathOf(hex), join(this.incoming, randomUUID())];
    try {
      await writeFile(temporary, verified(hex, bytes), { mode: PRIVATE_FILE, flush: this.durable });
      await rename(temporary, path);
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
    if (this.durable) syncFolder(this.folder);
  }
}

async function* verified(expected: string, bytes: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const hash = createHash("sha256");
  for await (const chunk of bytes) {
    hash.update(chunk);
    yield chunk;
  }
  const actual = hash.digest("hex");
  if (actual !== expected) throw new Refusal("badArtifact", `The bytes have the SHA-256 ${actual}, not ${expected}.`);
}
