/**
 * Starts each node once all that it `follows` have succeeded, side by side where it can. `run` resolves to whether its
 * node succeeded.
 */
export async function walk(nodes, follows, run) {
  const started = new Map();
  const visit = (node, path) => {
    if (path.includes(node)) throw new Error(`Cycle: ${path.map(({ address }) => address).join(", ")}`);
    if (!started.has(node)) {
      const before = nodes.filter((other) => other !== node && follows(node, other));
      const ready = Promise.all(before.map((other) => visit(other, [...path, node])));
      started.set(
        node,
        ready.then((results) => results.every(Boolean) && run(node)),
      );
    }
    return started.get(node);
  };
  await Promise.all(nodes.map((node) => visit(node, [])));
}

/**
 * Terraform's order for the changes of a plan. One with a `block` creates or updates, and any other deletes. `object`
 * is what state held, with the dependencies that it had then.
 */
export function changeFollows(change, other) {
  if (change.block && other.block) return change.block.dependencies.has(other.address);
  if (change.unchanged || other.unchanged) return false;
  if (!change.block && !other.block) return used(other, change);
  const [write, removal] = change.block ? [change, other] : [other, change];
  const related = write.address === removal.address || used(write, removal) || used(removal, write);
  return related && (change === removal) === removal.createsFirst;
}

function used(change, other) {
  return change.object?.dependencies.has(other.address) ?? false;
}
