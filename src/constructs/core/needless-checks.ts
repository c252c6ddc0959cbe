import { Block, blocksOf, referredTo, StackDocument } from "../../staging/blocks";
import { FINISHED } from "./conditions";

/**
 * Terraform keeps the result of each postcondition in state, which it writes whole after every step. So this takes ours
 * off a resource that only its referrers use: creating it gives each of them a step, which the plugin refuses for as
 * long as it is unfinished. It works on the finished document, where no use can hide behind a token or an override.
 */
export function dropNeedlessChecks(document: StackDocument): void {
  const blocks = blocksOf(document);
  const otherUses = usesIn(document);
  const guarded = new Set<string>();
  for (const referrer of blocks.values()) {
    const uses = usesIn(referrer.written);
    for (const address of new Set(referredTo(referrer))) {
      if (!blocks.has(address) || !standsGuard(referrer, blocks.get(address)!)) continue;
      guarded.add(address);
      otherUses.set(address, otherUses.get(address)! - uses.get(address)!);
    }
  }
  for (const address of guarded) {
    const { form, written } = blocks.get(address)!;
    const checks = written.lifecycle?.postcondition as { condition?: string }[] | undefined;
    const onlyOurs = checks?.length === 1 && checks[0].condition === FINISHED.condition;
    if (onlyOurs && !form.holdsData && otherUses.get(address) === 0) delete written.lifecycle!.postcondition;
  }
}

/** Whether a referrer is sure to follow a new target, and to meet the plugin that made it. */
function standsGuard({ written }: Block, target: Block): boolean {
  const conditional = written.count ?? written.for_each ?? written.lifecycle?.ignore_changes;
  return conditional === undefined && written.provider === target.written.provider;
}

/** How often each Takoform resource's address occurs. */
function usesIn(json: unknown): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [address] of JSON.stringify(json).matchAll(/takoform_\w+\.[\w-]+/g))
    counts.set(address, (counts.get(address) ?? 0) + 1);
  return counts;
}
