import { ArtifactLimits } from "../forms/artifact";

export interface Offering {
  readonly id: string;
  readonly revision: string;
}

/** The ways in which Hosts differ. Each can change while the Host runs. */
export interface Settings {
  /** How long an Operation stays pending. Above 0, the FormRef lanes answer 202. Infinity holds every Operation. */
  readonly operationDelayMs: number;
  /** How long finished Operations, replay records and upload sessions are kept. */
  readonly retentionSeconds: number;
  readonly assignsAddresses: boolean;
  /** Whether v2 takes secret values. */
  readonly privateInputs: boolean;
  /** Where the earlier lanes get secret values. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** When given, every v2 create must select one of them. */
  readonly offerings?: readonly Offering[];
  /** Applied on top of each lane's own limits. */
  readonly artifactLimits: ArtifactLimits;
  /** The kinds that this Host does not implement. */
  readonly unsupportedForms: readonly string[];
  /** The protocols for which it accepts a required external service. It connects none of them. */
  readonly standardServices: readonly string[];
  /** The clock, in milliseconds since 1970. */
  readonly now: () => number;
  readonly log: (line: string) => void;
  /** Called with a resource's uid as a v2 Operation on it starts. What it throws fails the Operation. */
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
  standardServices: [],
  now: Date.now,
  log: () => {},
};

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
