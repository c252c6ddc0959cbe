import { HostError } from "../../client/errors";
import { defaultIdentity } from "../../forms/identity";
import { laneOf } from "../../forms/lanes";
import { fitName } from "../../forms/names";
import { Form, Lane } from "../../forms/types";
import { Declaration } from "../declarations";
import { identityOf } from "../known-resources";
import { Needs } from "../session";
import { State } from "../values";

export type LaneNeeds = Needs<"client" | "known" | "declarations" | "stackLane">;

/**
 * The lane of a new resource. A construct takes that of what it refers to or belongs to, and otherwise the stack's.
 * Plain HCL always takes the stack's, since its apply is not shown the resources that stay as they are.
 */
export async function laneOfNew(needs: LaneNeeds, form: Form, planned: State): Promise<Lane> {
  if (form.opaque) return laneOf("v2");
  const declaration = needs.declarations.of(planned);
  const owner = needs.known.atPath(declaration?.metadata.belongsTo);
  const [leader] = declaration ? [...needs.known.targetsOf(form, planned), owner] : [];
  return (leader && identityOf(leader)?.lane) || stackLane(needs, declaration);
}

/**
 * The pinned lane, or else the one that the stack is on, or else the newest that the Host serves and the settings allow.
 * Plain HCL prefers v1beta1, the Go provider's lane.
 * @param declaration any resource of the stack that uses this provider
 */
export function stackLane(needs: LaneNeeds, declaration?: Declaration): Promise<Lane> {
  return needs.stackLane.get("", async () => {
    const served = await needs.client.servedLanes();
    if (!declaration) return served.find(({ name }) => name === "v1beta1") ?? needs.client.newestLane();
    const newest = await needs.client.newestLane();
    const others = served.filter((lane) => lane !== newest);
    const used = await Promise.all(others.map((lane) => isStackOn(needs, lane, declaration)));
    return others.find((_, index) => used[index]) ?? newest;
  });
}

/** Terraform may plan a new resource before it shows any that is in state, so the Host is asked for the declared names. */
async function isStackOn({ client, declarations }: LaneNeeds, lane: Lane, { written }: Declaration): Promise<boolean> {
  const lasting = declarations.all.filter(
    (each) => each.form.role === "identity" && each.written.provider === written.provider,
  );
  const reads = lasting.flatMap(({ form, space, name, metadata: { previousPath } }) => {
    const identity = defaultIdentity(form, lane);
    const names = [name, previousPath && fitName(previousPath)];
    return names.map(async (each) => {
      if (!identity || !space || !each) return undefined;
      // A Host that refuses the question, as for a name that this lane does not allow, has no such resource.
      const refused = (error: unknown) =>
        error instanceof HostError && !error.facts.retryable ? undefined : Promise.reject(error);
      return client.wire(lane).read({ identity, space, name: each }, { signal: client.signal }).catch(refused);
    });
  });
  return (await Promise.all(reads)).some(Boolean);
}
