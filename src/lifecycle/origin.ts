import { State, text } from "./values";

/** Records the Host on which a worker or a store has just been seen. */
export function withOrigin(state: State | null, origin: string): State | null {
  return state && "host_origin" in state ? { ...state, host_origin: origin } : state;
}

/** A Host's address may change. But that another address lacks a resource does not show that it is gone. */
export function refuseIfElsewhere(prior: State, origin: string): void {
  const recorded = text(prior.host_origin) ?? origin;
  if (recorded === origin) return;
  throw new Error(
    `It was deployed to ${recorded}, and ${origin} does not have it, so state is kept. Correct TAKOFORM_ENDPOINT. ` +
      'To start afresh on this Host, use new state, or forget the old resources with "terraform state rm".',
  );
}
