import { join } from "node:path";
import { readJson, writeJson } from "./journal";

/**
 * The uids of the revisions in state, replaced ones that await deletion included. A new revision with the content of
 * one of these takes another name. Terraform shows them all only while it plans, so they are kept for the apply.
 */
export class Holdings {
  private readonly seen = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly file: string,
  ) {}

  add(uid: string): void {
    this.seen.add(uid);
  }

  has(uid: string): boolean {
    return this.seen.has(uid) || (readJson<string[]>(join(this.folder, this.file)) ?? []).includes(uid);
  }

  close(): void {
    writeJson(this.folder, this.file, [...this.seen]);
  }
}
