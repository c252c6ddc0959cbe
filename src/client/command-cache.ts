import { randomUUID } from "node:crypto";
import { Connections } from "./connections";

/** What the clients of one Terraform command share: connections, and Hosts' discovery and support answers. */
export class CommandCache {
  readonly commandId = randomUUID();
  readonly connections = new Connections();
  private readonly answers = new Map<string, unknown>();

  /** Asks a question once. A failure is not kept, since its cause may be that the asking client was stopped. */
  async once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    if (!this.answers.has(key)) this.answers.set(key, await ask());
    return this.answers.get(key) as T;
  }
}
