import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { Registry } from "./registry";

/** A construct's ids from its stack down. */
export function currentIds(construct: IConstruct): string[] {
  const { scopes } = construct.node;
  return scopes.slice(scopes.indexOf(TerraformStack.of(construct)) + 1).map(({ node }) => node.id);
}

/** The same, before it or a construct around it was moved. */
export function previousIds(construct: IConstruct): string[] {
  const registry = Registry.of(construct);
  const moved = registry.moves.get(construct);
  if (moved !== undefined) return moved.split("/");
  if (TerraformStack.isStack(construct)) return [];
  return [...previousIds(construct.node.scope!), registry.previousIds.get(construct)?.() ?? construct.node.id];
}

/** The logical id that a resource had, if that was at another path. */
export function previousLogicalId(resource: IConstruct): string | undefined {
  const ids = previousIds(resource);
  if (ids.join("/") === currentIds(resource).join("/")) return undefined;
  // Only a stack can work out a logical id, and only for a construct inside it.
  const scratch = new TerraformStack(new Construct(undefined as unknown as Construct, ""), "scratch");
  return scratch.getLogicalId(ids.reduce<Construct>((scope, id) => new Construct(scope, id), scratch).node);
}
