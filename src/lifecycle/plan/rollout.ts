import { TOTAL_WEIGHT } from "../../forms/catalog";
import { differentAssetsProblem } from "../../forms/artifact";
import { sha256 } from "../../forms/json";
import { KnownResource, KnownResources } from "../known-resources";
import { retiredOf } from "../state";
import { holdsUnknown, State, UNKNOWN } from "../values";

/** What a WorkerApp with `canaryPercent` gives its deployment in place of `versions`. */
interface Rollout {
  /** The name in the app's usual WorkerVersion construct. After a failed deploy, that version is not the live one. */
  readonly stable_version: string;
  readonly canary_version: string | null;
  readonly canary_weight: number;
  /** The digest of the paths of the new version's assets. */
  readonly asset_paths: string | null;
  readonly allow_different_assets: boolean | null;
}

/** Fills in a deployment's `versions` during a rollout: the canary, and the version that was live before it. */
export function withRollout(known: KnownResources, prior: State | null, config: State): State {
  const rollout = config.rollout as Rollout | null | undefined;
  if (!rollout) return config;
  const assetPaths = prior ? prior.asset_paths : rollout.asset_paths;
  const filled = { ...config, asset_paths: assetPaths, previous_version: UNKNOWN, versions: UNKNOWN };
  const { stable_version: stable, canary_version: canary, canary_weight: weight } = rollout;
  if (holdsUnknown(stable)) return filled;
  const previous = prior
    ? previousVersion(known.named("WorkerVersion", config.space ?? prior.space, stable), prior)
    : stable;
  const splits = weight > 0 && weight < TOTAL_WEIGHT;
  if (splits && assetPaths !== rollout.asset_paths && !rollout.allow_different_assets)
    throw new Error(differentAssetsProblem("the previous version", "the new one"));
  const versions = [
    { worker_version: previous, weight: TOTAL_WEIGHT - weight },
    { worker_version: canary, weight },
  ];
  return { ...filled, previous_version: previous, versions: versions.filter((each) => each.weight > 0) };
}

/** The version that the deployment serves beside any canary or, while the canary has all traffic, served last. */
function previousVersion(stable: KnownResource | undefined, deployment: State): string {
  const states = stable ? [stable.state, stable.prior ?? {}] : [];
  const kept = states.flatMap((state) => [state.name, ...retiredOf(state).map(({ name }) => name)]);
  const served = (deployment.versions as State[]).map((each) => each.worker_version as string);
  // State from before `previous_version` knows a canary only by its name, which ends in the digest of its owner.
  const isCanary = served[0].endsWith(sha256(`${stable?.state.revision_owner as string}/canary`).slice(0, 12));
  const previous =
    served.find((name) => kept.includes(name)) ?? deployment.previous_version ?? (isCanary ? kept[0] : served[0]);
  if (kept.includes(previous)) return previous as string;
  throw new Error(
    `canaryPercent keeps the previous version, "${previous as string}", but this plan would replace that, or state has lost it.\n` +
      "If you changed the app's name or space, undo that until the rollout is over. Otherwise deploy without " +
      "canaryPercent: the new source to promote it, or the old source to go back.",
  );
}
