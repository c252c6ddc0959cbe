import { canonicalJson, sha256 } from "../../forms/json";
import { laneOf } from "../../forms/lanes";
import { Refusal } from "../refusal";
import { CurrentSettings, isRetained } from "../settings";
import { expiring } from "../store/expiring";
import { Store, Table } from "../store/store";
import { Locks } from "./locks";
import { Operations } from "./operations";
import { ResourceIndex } from "./resource-index";

/** The result of a request that had an idempotency key. */
export interface Outcome<Answer> {
  readonly answer: Answer;
  /** The Operation that the request started. The replay record is kept for as long as that Operation is. */
  readonly operation?: string;
  /** The resource that the answer shows. Once that resource is deleted, the answer is no longer replayed. */
  readonly uid?: string;
}

/** Stores an outcome and returns its answer. Call it in the transaction that stores the change itself. */
export type RecordOutcome<Answer> = (outcome: Outcome<Answer>) => Answer;

interface Replay extends Outcome<unknown> {
  readonly fingerprint: string;
  readonly createdAt: number;
}

/** Gives a repeated request the answer to the first. A refused request changed nothing, so it is not recorded. */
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

  /**
   * Runs `act`, unless `key` has a stored answer. `request` holds everything in which a repeat must match the first.
   */
  runOnce<Answer>(
    key: string,
    request: unknown,
    act: (recordOutcome: RecordOutcome<Answer>) => Promise<Answer>,
  ): Promise<Answer> {
    const fingerprint = sha256(canonicalJson(request));
    return this.locks.run(`replay/${key}`, async () => {
      const replay = this.table.get(key);
      if (replay && !this.isResourceGone(replay)) {
        if (replay.fingerprint === fingerprint) return replay.answer as Answer;
        throw new Refusal("keyReused", "This Idempotency-Key was used for another request.");
      }
      return act((outcome) => {
        this.table.set(key, { ...outcome, fingerprint, createdAt: this.settings().now() });
        return outcome.answer;
      });
    });
  }

  private isResourceGone(replay: Replay): boolean {
    const uid = replay.uid ?? this.resultUidOf(replay.operation);
    return uid !== undefined && !this.resources.get(uid);
  }

  /**
   * The uid that a successful create or update returned. Undefined on v2, where a replay record lasts for the whole
   * replay window even if its resource is deleted.
   */
  private resultUidOf(id: string | undefined): string | undefined {
    const operation = id === undefined ? undefined : this.operations.find(id);
    if (operation?.status !== "succeeded" || operation.action === "delete") return undefined;
    return laneOf(operation.lane).wire === "v2" ? undefined : operation.uid;
  }
}
