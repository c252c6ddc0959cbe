import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { Registry } from "./registry";

/** The logical id that a resource had, if it or a construct around it was moved. */
export function previousLogicalId(resource: IConstruct): string | undefined {
  const { moves } = Registry.of(resource);
  const { scopes } = resource.node;
  const moved = [...scopes].reverse().find((scope) => moves.has(scope));
  if (!moved) return undefined;
  const ids = [
    ...moves.get(moved)!.split("/"),
    ...scopes.slice(scopes.indexOf(moved) + 1).map((scope) => scope.node.id),
  ];
  // Only a stack can work out a logical id, and only for a construct inside it.
  const scratch = new TerraformStack(new Construct(undefined as unknown as Construct, ""), "scratch");
  return scratch.getLogicalId(ids.reduce<Construct>((scope, id) => new Construct(scope, id), scratch).node);
}
