import { ArtifactLimits } from "../forms/artifact";

export interface Offering {
  readonly id: string;
  readonly revision: string;
}

/** Options that let this Host behave as other Hosts do. Each can change while the Host runs. */
export interface Settings {
  /** How long an Operation stays pending. Above 0, the FormRef lanes answer 202. With Infinity, no Operation runs. */
  readonly operationDelayMs: number;
  /** How long finished Operations, replay records and upload sessions are kept. */
  readonly retentionSeconds: number;
  readonly assignsAddresses: boolean;
  /** Whether v2 takes secret values. */
  readonly privateInputs: boolean;
  /** The environment variables from which the lanes before v2 read secret values. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** When set, every v2 create must select one of these Offerings. */
  readonly offerings?: readonly Offering[];
  /** Applied on top of each lane's own limits. */
  readonly artifactLimits: ArtifactLimits;
  /** The kinds that this Host does not implement. */
  readonly unsupportedForms: readonly string[];
  /** By kind, the only v2 versions that can be created or updated. A kind that is not listed has all its versions. */
  readonly formVersions: Readonly<Record<string, readonly string[] | undefined>>;
  /** The URLs of other v2 Forms. The Host stores their resources, and runs nothing for them. */
  readonly extraForms: readonly string[];
  /** How long a v2 WorkerVersion cannot be deleted after its deployment has stopped weighting it. */
  readonly drainSeconds: number;
  /** Whether the delete of a draining version gets a 409, as its Form says, or an Operation that waits. */
  readonly drainAnswer: "conflict" | "pending";
  /** Whether v2 writes a resource's `observed` only when an Operation on that resource ends. */
  readonly staleObserved: boolean;
  /** Whether v2 refuses a QueueConsumer while its worker's endpoint or deployment has a pending Operation. */
  readonly consumersNeedIdleWorker: boolean;
  /** The protocols that a required external service may use. The Host accepts such a service, but connects nothing. */
  readonly standardServices: readonly string[];
  /** The clock, in milliseconds since 1970. */
  readonly now: () => number;
  readonly log: (line: string) => void;
  /**
   * Called with a resource's uid when a v2 Operation on that resource starts. If this throws `Unconfirmed`, the
   * Operation is tried again later. Any other error fails the Operation.
   */
  readonly beforeOperation?: (uid: string) => void;
}

/** Returns the settings in force. Call it at each use, since `configure` replaces them while the Host runs. */
export type CurrentSettings = () => Settings;

const DEFAULTS: Settings = {
  operationDelayMs: 0,
  retentionSeconds: 24 * 60 * 60,
  assignsAddresses: true,
  privateInputs: true,
  environment: {},
  artifactLimits: { maxBytes: 1024 ** 3 },
  unsupportedForms: [],
  formVersions: {},
  extraForms: [],
  drainSeconds: 0,
  drainAnswer: "conflict",
  staleObserved: false,
  consumersNeedIdleWorker: false,
  standardServices: [],
  now: Date.now,
  log: () => {},
};

/** The settings under which v2 is as slow, and has the same Form versions, as takoserver's source describes. */
export const LIKE_TAKOSERVER = {
  operationDelayMs: 1000,
  drainSeconds: 15 * 60,
  drainAnswer: "pending",
  formVersions: {
    WorkerVersion: ["0.5.0"],
    WorkerDeployment: ["0.4.0"],
    ObjectBucket: ["0.2.0"],
    SQLiteMigrationSet: ["0.4.0"],
    SQLiteMigrationApplication: ["0.4.0"],
  },
  staleObserved: true,
  consumersNeedIdleWorker: true,
} as const satisfies Partial<Settings>;

/** Gives every setting that is left out, or undefined, its default. */
export function withDefaults(settings: Partial<Settings>): Settings {
  return { ...DEFAULTS, ...Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) };
}

/** When a record that was written at `time` expires. */
export function retainedUntil({ retentionSeconds }: Settings, time: number): number {
  return time + retentionSeconds * 1000;
}

export function isRetained(settings: Settings, time: number): boolean {
  return settings.now() <= retainedUntil(settings, time);
}
