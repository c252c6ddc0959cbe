import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Address, CreateRequest, Desired } from "../../client/types";
import { findIdentity, opaqueIdentity, wireName } from "../../forms/identity";
import { FormRef } from "../../forms/types";
import { writeDurably } from "../../machine/durable-files";
import { retiredOf } from "../state";
import { State } from "../values";

/** A create that may have reached the Host, and that Terraform's state may lack. */
export interface Entry extends Desired {
  readonly origin: string;
  readonly request: CreateRequest;
  readonly sentAt: number;
  /** The attributes that say which construct the create was for, and where its secrets are. */
  readonly settings: State;
  /** Added once the Host has answered with an Operation. */
  readonly operation?: string;
  /** Added once the Host has told the uid of what it made. */
  readonly uid?: string;
}

export interface JournalLocation {
  /** The folder for this Terraform workspace's files. */
  readonly dataFolder: string;
  /** Stands for the backend, since one folder can serve several states, and each has only its own entries. */
  readonly backend: string;
}

/** `handedOver` marks an entry from an older version of this plugin, whose resource Terraform took. */
type Stored = Omit<Entry, "identity"> & {
  form: FormRef | string;
  opaque?: boolean;
  backend?: string;
  handedOver?: boolean;
};

/** One state's entries, for every Host. A damaged file proves nothing, so its resource has to be imported. */
export function readEntries({ dataFolder, backend }: JournalLocation): Entry[] {
  const folder = join(dataFolder, "journal");
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith(".json")) : [];
  return files.flatMap((file) => {
    const stored = Object.assign({}, ...readFileSync(join(folder, file), "utf8").split("\n").map(parseLine)) as Stored;
    const identity = stored.form && (stored.opaque ? opaqueIdentity(stored.form) : findIdentity(stored.form));
    return identity && !stored.handedOver && (stored.backend ?? backend) === backend ? { ...stored, identity } : [];
  });
}

/** A file has a line for the request, and one for each answer. A line that a power cut left unfinished counts for nothing. */
function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}

/**
 * The crash journal: a file for each create, on disk before the request is sent. The request has a random idempotency
 * key, so sending it again gives the first answer again, which proves that this folder made the resource.
 *
 * An entry is deleted when Terraform ends the plugin normally after taking its resource into state, or when the create
 * turns out to have nothing to take up. Any other ending, such as a crash, Ctrl-C or an outage, leaves the entry behind,
 * and the next command calls it a leftover.
 */
export class Journal {
  /** Leftover revisions whose construct has other content by now. They are deleted once nothing refers to them. */
  readonly superseded = new Set<Entry>();
  /** By name, then by idempotency key. */
  private readonly entries = new Map<unknown, Map<string, Entry>>();
  private readonly leftoverKeys = new Set<string>();
  private readonly removeAtClose = new Set<string>();
  /** By idempotency key, the last task that has queued for a leftover. */
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(
    private readonly location: JournalLocation,
    private readonly origin: string,
  ) {
    for (const entry of readEntries(location).filter((each) => each.origin === origin)) {
      this.named(entry.name).set(entry.request.key, entry);
      this.leftoverKeys.add(entry.request.key);
    }
  }

  /** The entries from earlier commands that state has not shown, and that no step of this one has claimed. */
  leftovers(): Entry[] {
    const all = this.leftoverKeys.size > 0 ? [...this.entries.values()].flatMap((named) => [...named.values()]) : [];
    return all.filter(({ request }) => this.leftoverKeys.has(request.key));
  }

  leftoversAt({ identity, space, name }: Address): Entry[] {
    return this.leftovers().filter(
      (each) => each.identity.form === identity.form && each.space === space && each.name === name,
    );
  }

  /** Runs a task on a leftover, one task at a time. It is skipped if the entry is no leftover by its turn. */
  exclusively<T>({ name, request: { key } }: Entry, task: (leftover: Entry) => Promise<T>): Promise<T | undefined> {
    const run = () => (this.leftoverKeys.has(key) ? task(this.named(name).get(key)!) : undefined);
    const turn = (this.queues.get(key) ?? Promise.resolve()).then(run, run);
    this.queues.set(key, turn);
    return turn;
  }

  /** A create step takes a leftover over, so no other step may delete its resource. */
  claim({ request }: Entry): void {
    this.leftoverKeys.delete(request.key);
  }

  /** Records a create that is about to be sent. */
  async begin(desired: Desired, request: CreateRequest, settings: State): Promise<Entry> {
    const entry = { ...desired, request, settings, origin: this.origin, sentAt: Date.now() };
    const { identity, ...rest } = entry;
    const stored = { ...rest, form: wireName(identity), opaque: identity.form.opaque, backend: this.location.backend };
    await writeDurably(this.fileOf(request.key), JSON.stringify(stored));
    this.named(entry.name).set(request.key, entry);
    return entry;
  }

  /** Adds what the Host has answered. This need not wait for the disk, since a replay would get the same answer. */
  addAnswer(entry: Entry, answer: Pick<Entry, "operation" | "uid">): Entry {
    const answered = { ...entry, ...answer };
    appendFileSync(this.fileOf(entry.request.key), `\n${JSON.stringify(answer)}`);
    this.named(entry.name).set(entry.request.key, answered);
    return answered;
  }

  async remove({ name, request: { key } }: Entry): Promise<void> {
    this.named(name).delete(key);
    this.leftoverKeys.delete(key);
    await rm(this.fileOf(key), { force: true });
  }

  /** Notes that Terraform has this state, or is being given it. Terraform saves it later, so the files stay until `close`. */
  confirm(state: State): void {
    for (const { name, uid, pending_operation_id: operation } of [state, ...retiredOf(state)] as State[]) {
      for (const [key, entry] of this.named(name)) {
        if (!((uid && entry.uid === uid) || (operation && entry.operation === operation))) continue;
        this.leftoverKeys.delete(key);
        this.removeAtClose.add(key);
      }
    }
  }

  /** Terraform has ended the plugin normally. From here on, state alone says who owns the confirmed resources. */
  async close(): Promise<void> {
    await Promise.all([...this.removeAtClose].map((key) => rm(this.fileOf(key), { force: true })));
  }

  private named(name: unknown): Map<string, Entry> {
    return this.entries.get(name) ?? this.entries.set(name, new Map()).get(name)!;
  }

  private fileOf(key: string): string {
    return join(this.location.dataFolder, "journal", `${key}.json`);
  }
}
