import { setMaxListeners } from "node:events";
import { Commons } from "../client/commons";
import { HostClient } from "../client/host-client";
import { Timing } from "../client/retry";
import { HostOptions, resolveSettings } from "../client/settings";
import { Address, Call, Wire } from "../client/types";
import { normalizationProblem } from "../forms/attributes";
import { sha256 } from "../forms/json";
import { Form } from "../forms/types";
import { refuseAny } from "../forms/validate";
import { Declarations } from "./declared";
import { Foresight } from "./foresight";
import { HeadStart } from "./head-start";
import { Entry, Journal } from "./journal";
import { Notes } from "./notes";
import { Timeout, timeoutOf } from "./timeouts";
import { Unfinished } from "./unfinished";
import { State, text } from "./values";

export interface SessionOptions extends HostOptions {
  /** By kind, the Offering that new resources take. */
  readonly offerings?: Readonly<Record<string, string>>;
  /** The stack's folder, in which Terraform runs. */
  readonly directory: string;
  /** Where this stack's workspace keeps its journal. */
  readonly dataFolder: string;
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly timing?: Timing;
  readonly commons?: Commons;
}

/** What all resources of one provider share for the length of one plan or one apply. */
export class Session {
  readonly client: HostClient;
  readonly journal: Journal;
  readonly notes: Notes;
  readonly foresight: Foresight;
  readonly headStart = new HeadStart(this);
  readonly unfinished = new Unfinished(this);
  /** Half-made revisions whose place others have taken. */
  readonly superseded = new Set<Entry>();
  private declared?: Declarations;

  constructor(readonly options: SessionOptions) {
    this.client = new HostClient(resolveSettings(options, options.environment), options.timing, options.commons);
    const { origin, space } = this.client.settings;
    this.journal = new Journal(options.dataFolder, origin);
    this.notes = new Notes(options.dataFolder, `plan-${sha256(`${origin}/${space}`).slice(0, 16)}.json`);
    this.foresight = new Foresight(this.client, this.notes, () => this.declarations);
  }

  get declarations(): Declarations {
    return (this.declared ??= new Declarations(this.options.directory, this.client.settings.space));
  }

  wire({ identity }: Pick<Address, "identity">): Wire {
    return this.client.wire(identity.lane);
  }

  /** The space of a resource that names none. */
  defaultSpace(): string {
    const { space } = this.client.settings;
    if (space === undefined) throw new Error("It has no space. Set TAKOFORM_SPACE, or space on TakoformProvider.");
    refuseAny([normalizationProblem(space)]);
    return space;
  }

  /** Learns from a resource that Terraform holds in state. */
  observe(form: Form, state: State): void {
    this.journal.confirm(state);
    this.notes.record(form, state);
  }

  /** Runs a mutation of a resource under one of its timeouts. */
  async within<T>(state: State, timeout: Timeout, task: (call: Call) => Promise<T>): Promise<T> {
    const deadline = new AbortController();
    const expire = () => deadline.abort(new Error(`It did not finish within ${timeout}. Deploy again, or raise that.`));
    const timer = setTimeout(expire, timeoutOf(state, timeout));
    const signal = AbortSignal.any([this.client.signal, deadline.signal]);
    setMaxListeners(0, signal);
    try {
      return await task({ signal, secrets: () => this.secrets(state) });
    } finally {
      clearTimeout(timer);
    }
  }

  secrets(state: State): Record<string, string> {
    const names = (state.required_sensitive_vars ?? []) as string[];
    const entries = names.map((name) => {
      const variable = text((state.secret_variables as State | null)?.[name]) ?? name;
      const value = this.options.environment[variable];
      if (!value)
        throw new Error(`The secret ${name} has no value. Set the environment variable ${variable}, and deploy again.`);
      this.client.hide(value);
      return [name, value];
    });
    return Object.fromEntries(entries);
  }

  /** Terraform has ended the plugin normally. */
  async close(): Promise<void> {
    this.client.abandon();
    this.notes.close();
    await this.journal.close();
  }
}
