import { Block, Config, Stack } from "../project/stack";
import { LeftOut } from "./left-out";

/** What cdktf names the data source through which one stack reads another, before that one's construct path. */
const CROSS_STACK = "cross-stack-reference-input-";

/** Where dev keeps a stack's state, from any stack's folder. */
export function stateFileOf(stack: string): string {
  return `../${stack}/dev.tfstate`;
}

/** Points a reference between stacks at dev's own state. Any other remote state is a real backend, and gets nothing. */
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
