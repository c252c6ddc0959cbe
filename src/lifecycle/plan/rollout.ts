import { differentAssetsProblem } from "../../forms/artifact";
import { TOTAL_WEIGHT } from "../../forms/catalog";
import { sha256 } from "../../forms/json";
import { KnownResource, KnownResources } from "../known-resources";
import { retiredOf } from "../state";
import { isUnknown, State, UNKNOWN } from "../values";

/** What a WorkerApp with `canaryPercent` gives its deployment in place of `versions`. */
export interface Rollout {
  /** The new version, and its share of the traffic. */
  readonly version: string;
  readonly weight: number;
  /** The digest of the paths of the new version's assets. The deployment's own `asset_paths` is the previous version's. */
  readonly asset_paths: string | null;
  readonly allow_different_assets: boolean | null;
}

/** Fills in a deployment's `versions` during a rollout: the new version, and the one that was live before it. */
export function withRollout(known: KnownResources, prior: State | null, config: State): State {
  const rollout = config.rollout as Rollout | null | undefined;
  if (!rollout) return config;
  const { version, weight } = rollout;
  const assetPaths = prior ? prior.asset_paths : rollout.asset_paths;
  if (weight > 0 && weight < TOTAL_WEIGHT && assetPaths !== rollout.asset_paths && !rollout.allow_different_assets)
    throw new Error(differentAssetsProblem("the previous version", "the new one"));
  const filled = { ...config, asset_paths: assetPaths, previous_version: UNKNOWN, versions: UNKNOWN };
  if (isUnknown(version)) return filled;
  const previous = prior
    ? previousVersion(known.named("WorkerVersion", config.space ?? prior.space, version), prior, version)
    : version;
  const share = previous === version ? 0 : weight;
  const versions = [
    { worker_version: previous, weight: TOTAL_WEIGHT - share },
    { worker_version: version, weight: share },
  ];
  return { ...filled, previous_version: previous, versions: versions.filter((each) => each.weight > 0) };
}

/** The version that the deployment served when the rollout began, which the app's version construct must still have. */
function previousVersion(construct: KnownResource | undefined, deployment: State, declared: string): string {
  const { prior, state = {} } = construct ?? {};
  const oldestFirst = [...retiredOf(prior ?? {}).map(({ name }) => name), prior?.name, state.name].filter(Boolean);
  const served = (deployment.versions as State[]).map((each) => each.worker_version as string);
  // Earlier releases declared a canary apart, under a name that ends in this digest, and froze the previous version.
  const oldCanary = served[0].endsWith(sha256(`${state.revision_owner as string}/canary`).slice(0, 12));
  // An interrupted promotion leaves the record behind, with all traffic on the version that it promoted.
  const promoted =
    served.length === 1 &&
    served[0] !== declared &&
    served[0] !== deployment.previous_version &&
    (deployment.rollout as Rollout | null)?.weight !== TOTAL_WEIGHT;
  const previous =
    (promoted && deployment.rollout ? null : deployment.previous_version) ??
    oldestFirst.find((name) => served.includes(name as string)) ??
    (oldCanary ? prior?.name : served[0]);
  if (oldestFirst.includes(previous)) return previous as string;
  throw new Error(
    `canaryPercent keeps the previous version, "${previous as string}", but this plan would replace that, or state has lost it.\n` +
      "If you changed the app's name or space, undo that until the rollout is over. Otherwise deploy without " +
      "canaryPercent: the new source to promote it, or the old source to go back.",
  );
}
