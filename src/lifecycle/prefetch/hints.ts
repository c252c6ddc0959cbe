import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Address, Desired } from "../../client/types";
import { LocalArtifact } from "../../forms/artifact";
import { findIdentity, opaqueIdentity, wireName } from "../../forms/identity";
import { sha256 } from "../../forms/json";
import { FormRef, Identity } from "../../forms/types";

/** What one start of the plugin expects the next one to ask for. */
export interface Hints {
  /** Where the stack's resources were last seen. */
  readonly reads: readonly Address[];
  /** The creates and updates of the last plan. A create may upload an artifact, and an update has a generation. */
  readonly writes: readonly (Desired & { readonly artifact?: LocalArtifact; readonly generation?: string })[];
  /** The Terraform command that made that plan. */
  readonly commandId?: string;
}

/** A file that is missing or fails its checksum gives no hints. */
export function readHints(file: string): Hints {
  try {
    const [checksum, json] = readFileSync(file, "utf8").split("\n");
    if (checksum === sha256(json)) {
      const { reads, writes, commandId } = JSON.parse(json) as Hints;
      return { reads: reads.map(withIdentity), writes: writes.map(withIdentity), commandId };
    }
  } catch {
    // Hints only save time.
  }
  return { reads: [], writes: [] };
}

/** The file has each identity's name on the wire in its place. */
function withIdentity<T extends Address>(stored: T): T {
  const name = stored.identity as unknown as FormRef | string;
  return { ...stored, identity: findIdentity(name) ?? opaqueIdentity(name) };
}

export function writeHints(file: string, { reads, writes, commandId }: Hints): void {
  const stored = (each: { identity: Identity }) => ({ ...each, identity: wireName(each.identity) });
  const json = JSON.stringify({ reads: reads.map(stored), writes: writes.map(stored), commandId });
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, `${sha256(json)}\n${json}`);
  } catch {
    // Hints only save time.
  }
}
