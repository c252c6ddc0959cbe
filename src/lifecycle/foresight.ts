import pLimit from "p-limit";
import { READS_AT_ONCE } from "../client/concurrently";
import { HostClient } from "../client/host-client";
import { Memo, unattended } from "../client/memo";
import { Address, Resource } from "../client/types";
import { defaultIdentity } from "../forms/identity";
import { LANES } from "../forms/lanes";
import { Lane } from "../forms/types";
import { Declarations } from "./declared";
import { Notes } from "./notes";
import { targetsOf } from "./targets";
import { State } from "./values";

/**
 * During a plan, asks the Host early for what Terraform, which walks the graph a level at a time, is about to need. A
 * wrong guess costs a request, and an answer serves once, within this session.
 */
export class Foresight {
  private readonly limit = pLimit(READS_AT_ONCE);
  private readonly reads = new Memo<Resource | undefined>();
  private readonly asked = new Set<string>();
  private readonly started = new Set<string>();

  constructor(
    private readonly client: HostClient,
    private readonly notes: Notes,
    private readonly declarations: () => Declarations,
  ) {}

  /** Starts the reads for a refresh that is still to come, of the resources that this folder has seen before. */
  expectRefresh(config: State): void {
    for (const sibling of this.siblings("known", config)) this.readAhead(sibling);
  }

  /** A read for a refresh. The first one starts those of the whole stack. */
  async refresh(address: Address, state: State): Promise<Resource | undefined> {
    this.notes.seen(state, address);
    const early = this.reads.take(keyOf(address));
    this.asked.add(keyOf(address));
    const reading = early ?? this.read(address);
    for (const sibling of this.siblings("reads", state, address.identity.lane)) this.readAhead(sibling);
    // New content will be planned as a create, which asks what the Host supports.
    const renewed = state.revision_owner && (this.declarations().of(state)?.name ?? address.name) !== address.name;
    if (renewed) void unattended(this.client.identityFor(address.identity.form));
    const found = await reading;
    // An early read went by the name alone, so only an answer with the recorded uid can stand in for an exact one.
    return early && found?.uid !== address.uid ? this.read(address) : found;
  }

  /** Asks about support for every Form in the stack. */
  support(config: State, lane: Lane): void {
    const addresses = new Map(this.siblings("support", config, lane).map((address) => [address.identity, address]));
    for (const { identity, space } of addresses.values())
      void unattended(this.client.wire(lane).lacks(identity, {}, space));
  }

  private readAhead(address: Address): void {
    const key = keyOf(address);
    if (this.asked.has(key)) return;
    this.asked.add(key);
    void this.reads.get(key, async () => {
      const resource = await this.limit(() => this.read(address));
      // The revisions in use may be neither the declared ones nor those that this folder saw last.
      for (const target of resource ? targetsOf(address, resource.spec) : []) {
        if (target.identity.form.role === "revision") this.readAhead(target);
      }
      return resource;
    });
  }

  private read(address: Address): Promise<Resource | undefined> {
    return this.client.wire(address.identity.lane).read(address, { signal: this.client.signal });
  }

  /**
   * The resources declared for the same provider as this one, the first time that a task asks. Each is where it was last
   * seen, or else as declared, on the given lane.
   */
  private siblings(task: string, state: State, lane?: Lane): Address[] {
    const self = this.started.has(task) ? undefined : this.declarations().of(state);
    if (!self) return [];
    this.started.add(task);
    return this.declarations().all.flatMap(({ form, provider, config, space, name: declared }) => {
      const seen = this.notes.lastSeen(config);
      const [on, name] = [lane ?? LANES.find((each) => each.name === seen?.lane), seen?.name ?? declared];
      const identity = on && provider === self.provider && defaultIdentity(form, on);
      return identity && space !== undefined && name !== undefined ? { identity, space, name } : [];
    });
  }
}

function keyOf({ identity, space, name }: Address): string {
  return [identity.lane.name, identity.form.kind, identity.version, space, name].join("/");
}
