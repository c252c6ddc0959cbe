import { canonicalJson, sha256 } from "../../forms/json";
import { laneOf } from "../../forms/lanes";
import { Refusal } from "../refusal";
import { CurrentSettings, isRetained } from "../settings";
import { expiring } from "../store/expiring";
import { Store, Table } from "../store/store";
import { Locks } from "./locks";
import { Operations } from "./operations";
import { ResourceIndex } from "./resource-index";

/** What a request with an idempotency key led to. */
export interface Outcome<Answer> {
  readonly answer: Answer;
  /** The record lasts as long as this Operation's does. */
  readonly operation?: string;
  /** The record ends with this resource. */
  readonly uid?: string;
}

/** Records an outcome, in the transaction of the change that it reports, and returns its answer. */
export type Remember<Answer> = (outcome: Outcome<Answer>) => Answer;

interface Replay extends Outcome<unknown> {
  readonly fingerprint: string;
  readonly createdAt: number;
}

/** Makes a repeated request get the first one's answer. A refusal changed nothing, so it is not recorded. */
export class Replays {
  private readonly table: Table<Replay>;

  constructor(
    store: Store,
    private readonly locks: Locks,
    private readonly resources: ResourceIndex,
    private readonly operations: Pick<Operations, "find">,
    private readonly settings: CurrentSettings,
  ) {
    this.table = expiring(store.table<Replay>("replays"), ({ operation, createdAt }) =>
      operation ? operations.find(operation) !== undefined : isRetained(settings(), createdAt),
    );
  }

  /** `request` holds all that makes two requests the same. */
  once<Answer>(key: string, request: unknown, act: (remember: Remember<Answer>) => Promise<Answer>): Promise<Answer> {
    const fingerprint = sha256(canonicalJson(request));
    return this.locks.run(`replay/${key}`, async () => {
      const replay = this.table.get(key);
      if (replay && !this.isRetired(replay)) {
        if (replay.fingerprint === fingerprint) return replay.answer as Answer;
        throw new Refusal("keyReused", "This Idempotency-Key was used for another request.");
      }
      return act((outcome) => {
        this.table.set(key, { ...outcome, fingerprint, createdAt: this.settings().now() });
        return outcome.answer;
      });
    });
  }

  private isRetired(replay: Replay): boolean {
    const uid = replay.uid ?? this.reportedBy(replay.operation);
    return uid !== undefined && !this.resources.get(uid);
  }

  /** The resource that an Operation reports as live. On v2 a record stays for its window, whatever became of that. */
  private reportedBy(id: string | undefined): string | undefined {
    const operation = id === undefined ? undefined : this.operations.find(id);
    if (operation?.status !== "succeeded" || operation.action === "delete") return undefined;
    return laneOf(operation.lane).wire === "v2" ? undefined : operation.uid;
  }
}
