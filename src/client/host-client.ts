import { setMaxListeners } from "node:events";
import { defaultIdentity } from "../forms/identity";
import { LANES } from "../forms/lanes";
import { Form, Identity, Lane } from "../forms/types";
import { CommandCache } from "./command-cache";
import { ConnectionError, notServed, printable } from "./errors";
import { FormRefWire } from "./formref/wire";
import { Timing, TIMING } from "./retry";
import { HostSettings } from "./settings";
import { Transport } from "./transport";
import { Address, Call, Progress, Wire } from "./types";
import { ArtifactStore } from "./v2/store";
import { V2Wire } from "./v2/wire";
import { pollPause } from "./wait";

/** The most of one line that a message shows. */
const LONGEST_LINE = 2000;

/** Puts a layer around a lane's wire. `signal` aborts when the client is stopped. */
export type WireWrapper = (wire: Wire, lane: Lane, signal: AbortSignal) => Wire;

/** One Host, for at most one command. It makes no request until it is asked something. */
export class HostClient {
  private readonly stopper = new AbortController();
  private readonly transports = new Map<string, Transport>();
  private readonly wires = new Map<Lane, Wire>();
  private readonly hidden = new Set<string>();
  private chosen?: Promise<Lane>;

  constructor(
    readonly settings: HostSettings,
    private readonly timing: Timing = TIMING,
    private readonly cache = new CommandCache(),
    private readonly wrap: WireWrapper = (wire) => wire,
  ) {
    setMaxListeners(0, this.signal);
    this.hide(settings.token);
  }

  /** Aborts when the client is stopped. */
  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  wire(lane: Lane): Wire {
    const wire = this.wires.get(lane) ?? this.wrap(this.createWire(lane), lane, this.signal);
    this.wires.set(lane, wire);
    return wire;
  }

  wireOf({ identity }: Pick<Address, "identity">): Wire {
    return this.wire(identity.lane);
  }

  /** A Form's identity on the given lane, or else on the pinned one, or else on the first that the Host serves. */
  async identityFor(form: Form, given?: Lane): Promise<Identity> {
    const lane = given ?? (await (this.chosen ??= this.chooseLane()));
    const identity = defaultIdentity(form, lane);
    if (identity) return identity;
    const others = LANES.filter((each) => defaultIdentity(form, each)).map((each) => each.name);
    throw new Error(
      `Lane ${lane.name} has no ${form.kind}. Deploy it, and its worker, with hostApi set to ${others.join(" or ")}.`,
    );
  }

  /** Polls until an Operation ends. If that is cut short, the Operation is returned as still pending, with the cause. */
  async wait(address: Address, start: Progress, call: Call): Promise<Progress & { cause?: unknown }> {
    let progress = start;
    for (let attempt = 0; progress.state === "pending"; attempt++) {
      const { operation, retryAfterMs, uid = address.uid } = progress;
      try {
        await pollPause(this.timing, attempt, call.signal, retryAfterMs);
        progress = await this.wireOf(address).poll({ ...address, uid }, operation, call);
      } catch (cause) {
        return { ...progress, cause };
      }
    }
    return progress;
  }

  /** Keeps a secret out of everything that passes through `safeText`. */
  hide(secret: string | undefined): void {
    // A Host may quote it as JSON, and its messages are put on one line.
    for (const spelling of secret ? [JSON.stringify(secret).slice(1, -1), secret] : []) {
      this.hidden.add(spelling).add(spelling.replace(/\s+/g, " "));
    }
  }

  /** Text that may quote the Host, made fit for a terminal or a log. */
  safeText(text: string): string {
    return printable([...this.hidden].reduce((rest, secret) => rest.replaceAll(secret, "(hidden)"), text));
  }

  /** `safeText` for an error, with long lines cut. Cutting comes last, since half a secret could not be found. */
  safeMessage(message: string): string {
    const cut = (line: string) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);
    return this.safeText(message).split("\n").map(cut).join("\n");
  }

  /** Abandons every request, and refuses new ones. The connections stay open for another client. */
  abandon(): void {
    this.stopper.abort(new Error("The deploy was interrupted. Deploy again to go on."));
  }

  /** Abandons every request and cuts the connections, which also ends the requests that still wait for one. */
  async stop(): Promise<void> {
    this.abandon();
    await this.cache.connections.cut();
  }

  private async chooseLane(): Promise<Lane> {
    const [first, ...others] = this.settings.lane ? [this.settings.lane] : LANES;
    const refusal = await this.wire(first).refusal();
    if (!refusal) return first;
    if (others.length === 0) throw notServed(first, refusal);
    for (const [lane, wire] of others.map((each) => [each, this.wire(each)] as const)) {
      if (!(await wire.refusal())) return lane;
    }
    throw new ConnectionError(
      `${this.settings.origin} serves no Takoform lane (${refusal}). Check the endpoint.`,
      false,
    );
  }

  private createWire(lane: Lane): Wire {
    const { origin, store } = this.settings;
    const transport = this.transportTo(origin);
    if (lane.wire === "formref") return new FormRefWire(lane, transport, this.timing, this.signal);
    const artifacts = store && new ArtifactStore(store, (other) => this.transportTo(other), origin);
    return new V2Wire(lane, transport, this.timing, this.signal, artifacts);
  }

  private transportTo(origin: string): Transport {
    const token = origin === this.settings.origin ? this.settings.token : undefined;
    const transport = this.transports.get(origin) ?? new Transport(origin, this.timing, this.cache, token);
    this.transports.set(origin, transport);
    return transport;
  }
}
