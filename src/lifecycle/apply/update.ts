import { isRefusal } from "../../client/errors";
import { HostClient } from "../../client/host-client";
import { Call, Fence } from "../../client/types";
import { show } from "../../forms/grammars";
import { changedFields } from "../../forms/spec";
import { Spec } from "../../forms/types";
import { checked, Outcome, outcomeOf } from "./operations";

/** Sends a spec to the resource with exactly this uid and generation. `was` is the spec that the plan saw there. */
export async function updateResource(
  client: HostClient,
  fence: Fence,
  was: Spec,
  spec: Spec,
  call: Call,
): Promise<Outcome> {
  const wire = client.wireOf(fence);
  const { form } = fence.identity;
  const { resource, error } = await wire.update(fence, spec, call).then(
    (progress) => outcomeOf(client, fence, progress, call, { spec }),
    async (refusal: unknown): Promise<Outcome> => {
      if (!isRefusal(refusal, "stale", "absent", "invalid")) throw refusal;
      const found = await wire.read(fence, call);
      return { resource: found && checked(found, fence.uid), error: refusal };
    },
  );
  if (!resource) throw new Error("This resource was deleted outside this stack. Deploy again to create it anew.");
  // A FormResource's Host may fill in defaults, so there only the lack of an error shows that the spec arrived.
  const matches = form.opaque ? !error : changedFields(form, resource.spec, spec).length === 0;
  const arrived = matches && !resource.drift;
  if (resource.pendingOperation && arrived) {
    const pending = { state: "pending", operation: resource.pendingOperation } as const;
    return outcomeOf(client, fence, pending, call, { spec });
  }
  // An earlier send of ours, whose answer was lost, may have got there first.
  if (arrived && !resource.failure) return { resource };
  if (resource.generation === fence.generation || arrived) {
    return { resource, error: error ?? new Error("The Host did not take the new spec. Deploy again.") };
  }
  const changes = changedFields(form, was, resource.spec).map(
    (name) => `\n  ${name}: ${show(was[name])} to ${show(resource.spec[name])}`,
  );
  throw new Error(
    `Another writer moved it from generation ${fence.generation} to ${resource.generation}, so nothing was applied.${changes.join("")}\n` +
      (error?.message ?? "Review a new plan, then deploy again."),
  );
}
