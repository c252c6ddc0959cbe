import { Block, Config, Stack } from "../project/stack";
import { LeftOut } from "./left-out";

/** cdktf names the data source that reads another stack with this prefix, followed by that stack's construct path. */
const CROSS_STACK = "cross-stack-reference-input-";

/** The path of a stack's dev state, relative to the folder of any stack. */
export function stateFileOf(stack: string): string {
  return `../${stack}/dev.tfstate`;
}

/**
 * Rewrites a reference to another stack so that it reads that stack's dev state. Returns undefined for any other remote
 * state, which would read a real backend.
 */
export function siblingState(
  name: string,
  source: Config,
  siblings: readonly Stack[],
  leftOut: LeftOut,
): Block | undefined {
  const sibling = siblings.find(({ path }) => name === logicalId(CROSS_STACK + path));
  if (!sibling) return undefined;
  const reads = new RegExp(`data\\.terraform_remote_state\\.${name}\\.outputs\\.([\\w-]+)`, "g");
  for (const [address, output] of JSON.stringify(source).matchAll(reads)) {
    if (!sibling.config.output?.[output]) leftOut.addValue(address);
  }
  return { backend: "local", config: { path: stateFileOf(sibling.name) } };
}

function logicalId(id: string): string {
  return id.replaceAll("/", "--").replace(/[^\w-]/g, "");
}
