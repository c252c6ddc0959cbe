import { Connections } from "./connections";

/** What the clients of one command share. Nothing about a resource is kept here. */
export class Commons {
  readonly connections = new Connections();
  private readonly descriptions = new Map<string, unknown>();

  /** What a Host says of itself. A failure is not kept, since it may belong to the client that asked. */
  async description<T>(key: string, ask: () => Promise<T>): Promise<T> {
    if (!this.descriptions.has(key)) this.descriptions.set(key, await ask());
    return this.descriptions.get(key) as T;
  }
}
