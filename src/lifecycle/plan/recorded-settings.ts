// State records the Host, token and space that a stack was deployed with, so that a wrong setting changes nothing.
import { HostSettings } from "../../client/settings";
import { normalizationProblem } from "../../forms/attributes";
import { sha256 } from "../../forms/json";
import { refuseAny } from "../../forms/validate";
import { StackError } from "../diagnostics";
import { State, text } from "../values";

/** The space of a resource that names none. */
export function defaultSpace({ space }: HostSettings): string {
  if (space === undefined) throw new Error("No space is set. Set TAKOFORM_SPACE, or space on TakoformProvider.");
  refuseAny([normalizationProblem(space)]);
  return space;
}

/** The attribute `provider_space`: the provider's space, where that is not the resource's own. */
export function providerSpace({ space }: HostSettings, own: unknown): unknown {
  return typeof own === "symbol" ? own : space === undefined || space === own ? null : space;
}

export function refuseOtherSpace({ space }: HostSettings, prior: State): void {
  const recorded = prior.provider_space ?? prior.space;
  if (space === undefined || space === recorded) return;
  throw new StackError(
    `This state was deployed with the space "${recorded}", and the provider's space is now "${space}". ` +
      "Correct TAKOFORM_SPACE, or space on TakoformProvider: each space needs a state of its own.\n" +
      "To change the provider's space and leave the resources where they are, set space on each, and deploy.",
  );
}

/** Records on a worker or a store the Host where it has just been seen, and the token that it was first seen with. */
export function withHost(settings: HostSettings, state: State | null): State | null {
  if (!state || !("host_origin" in state)) return state;
  return { ...state, host_origin: settings.origin, token_digest: state.token_digest ?? tokenDigest(settings, state) };
}

/** A resource that the Host does not find is dropped from state, unless we may be asking the wrong Host or tenant. */
export function checkSafeToForget(settings: HostSettings, prior: State, address = "ADDRESS"): void {
  const recorded = text(prior.host_origin) ?? settings.origin;
  const forget = 'forget the old resources with "terraform state rm"';
  if (recorded !== settings.origin) {
    throw new StackError(
      `This state was deployed to ${recorded}, and ${settings.origin} does not have its resources, so state is kept. ` +
        `Correct TAKOFORM_ENDPOINT. To start afresh on this Host, use new state, or ${forget}.`,
    );
  }
  if (prior.generation === null) return; // The create never finished, so there was nothing to lose.
  if (prior.deletion_protection === true) {
    throw new Error(
      "The Host does not have this protected store, and a deploy would make it again, empty. State is kept.\n" +
        "Check TAKOFORM_TOKEN: another tenant's token sees nothing. If the store is really gone, say so by running " +
        `"terraform state rm ${address}" in the stack's output folder, and deploy again.`,
    );
  }
  if ((prior.token_digest ?? tokenDigest(settings, prior)) === tokenDigest(settings, prior)) return;
  throw new StackError(
    "The Host does not find resources that this state deployed with another token, so state is kept. " +
      `Check that TAKOFORM_TOKEN is for the same tenant. If they are really gone, ${forget}.`,
  );
}

/** Enough to tell two tokens apart, and far too short to stand in for one. */
function tokenDigest({ token }: HostSettings, { name }: State): string {
  return sha256(`${name as string}\n${token}`).slice(0, 6);
}
