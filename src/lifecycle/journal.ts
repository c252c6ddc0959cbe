import { existsSync, readdirSync, rmSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { join } from "node:path";
import { Address, CreateRequest, Desired } from "../client/types";
import { findIdentity, wireName } from "../forms/identity";
import { FormRef } from "../forms/types";
import { readJson, writeJson } from "./json-files";
import { State, text } from "./values";

/** A create that was about to be sent, and that state has not been seen to record. */
export interface Entry extends Desired {
  readonly origin: string;
  readonly request: CreateRequest;
  readonly sentAt: number;
  /** The attributes that say which construct it was for, and where its secrets are. */
  readonly settings: State;
  readonly operation?: string;
  /** Terraform took the answer and ended normally. If state lacks it, the user may have let it go, so it is never deleted. */
  readonly handedOver?: boolean;
  /** It was handed over, yet a later command did not show it in state. */
  readonly missed?: boolean;
}

type Stored = Omit<Entry, "identity"> & { readonly form: FormRef | string };

const FOLDER = "journal";
const fileOf = (key: string) => `${key}.json`;

/** The entries for every Host. */
export function readEntries(dataFolder: string): Entry[] {
  const folder = join(dataFolder, FOLDER);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
    const stored = file.endsWith(".json") ? readJson<Stored>(join(folder, file)) : undefined;
    const identity = stored && findIdentity(stored.form);
    return identity ? { ...stored, identity } : [];
  });
}

/**
 * What this folder has asked Hosts to create. Sending an entry's request again gives the first answer again, which
 * proves that the resource is ours. Terraform saves state after the plugin answers, so an entry stays until a later
 * command shows it in state.
 */
export class Journal {
  private readonly entries = new Map<string, Entry>();
  /** The keys of the entries that this process has made or taken up, and whether Terraform has their answer. */
  private readonly own = new Map<string, boolean>();
  /** By key, the last task that waits for its turn with a leftover. */
  private readonly turns = new Map<string, Promise<unknown>>();

  /** By name, the keys of the entries that earlier commands left. */
  private readonly found = new Map<unknown, string[]>();
  private readonly dropping: Promise<void>[] = [];

  private readonly folder: string;

  constructor(
    dataFolder: string,
    private readonly origin: string,
  ) {
    this.folder = join(dataFolder, FOLDER);
    for (const entry of readEntries(dataFolder)) {
      this.entries.set(entry.request.key, entry);
      this.found.set(entry.name, [...(this.found.get(entry.name) ?? []), entry.request.key]);
    }
  }

  /** The entries that earlier commands left for this Host. */
  inherited(): Entry[] {
    const keys = [...this.found.values()].flat();
    return keys.flatMap((key) => this.entries.get(key) ?? []).filter((entry) => entry.origin === this.origin);
  }

  /** Those of them that nothing here has taken up. */
  leftovers(): Entry[] {
    return this.inherited().filter((entry) => !this.own.has(entry.request.key));
  }

  at({ identity, space, name }: Address): Entry[] {
    return this.leftoversNamed(name).filter(
      (each) => each.origin === this.origin && each.identity.form === identity.form && each.space === space,
    );
  }

  /** Runs a task on a leftover once other tasks have done with it, unless by then it is gone or taken up. */
  inTurn<T>({ request: { key } }: Entry, task: (leftover: Entry) => Promise<T>): Promise<T | undefined> {
    const run = () => {
      const entry = this.entries.get(key);
      return entry && !this.own.has(key) ? task(entry) : undefined;
    };
    const turn = (this.turns.get(key) ?? Promise.resolve()).then(run, run);
    this.turns.set(key, turn);
    return turn;
  }

  /** Takes up a leftover for a resource of the stack. */
  claim(entry: Entry): void {
    this.own.set(entry.request.key, false);
  }

  begin(desired: Desired, request: CreateRequest, settings: State): Entry {
    this.own.set(request.key, false);
    return this.save({ ...desired, request, settings, origin: this.origin, sentAt: Date.now() });
  }

  save(entry: Entry): Entry {
    const stored = { ...entry, identity: undefined, form: wireName(entry.identity) };
    writeJson(this.folder, fileOf(entry.request.key), stored);
    this.entries.set(entry.request.key, entry);
    return entry;
  }

  /** Notes that Terraform is being given this entry's resource. */
  answer(entry: Entry): void {
    this.own.set(entry.request.key, true);
  }

  remove({ request: { key } }: Entry): void {
    rmSync(join(this.folder, fileOf(key)), { force: true });
    this.entries.delete(key);
  }

  /**
   * Drops the entries that a resource's stored state has made needless. No step waits for the disk here, as one that
   * outlasts this command is dropped by the next.
   */
  confirm(state: State): void {
    const [uid, operation] = [text(state.uid), text(state.pending_operation_id)];
    for (const entry of this.leftoversNamed(state.name)) {
      if (!((uid && entry.uid === uid) || (operation && entry.operation === operation))) continue;
      this.entries.delete(entry.request.key);
      this.dropping.push(unlink(join(this.folder, fileOf(entry.request.key))).catch(() => undefined));
    }
  }

  /** Called when Terraform ends the plugin normally. */
  async close(): Promise<void> {
    for (const entry of this.entries.values()) {
      if (this.own.get(entry.request.key)) this.save({ ...entry, handedOver: true, missed: false });
      else if (entry.origin === this.origin && entry.handedOver && !entry.missed) this.save({ ...entry, missed: true });
    }
    await Promise.all(this.dropping);
  }

  private leftoversNamed(name: unknown): Entry[] {
    const keys = this.found.get(name) ?? [];
    return keys.flatMap((key) => (this.own.has(key) ? [] : (this.entries.get(key) ?? [])));
  }
}
