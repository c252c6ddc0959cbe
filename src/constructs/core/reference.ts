import { Construct } from "constructs";
import { Token } from "cdktf";
import { nameProblem, refuseAny } from "../../forms/validate";
import { at } from "./errors";

/** Anything that a spec can refer to: a construct of this or another stack, or a resource known by name. */
export interface ITakoformReference {
  /** The Form, such as `ModuleWorker`. */
  readonly kind: string;

  /** The resource's name on the Host. */
  readonly name: string;
}

/**
 * A resource that the stack refers to and does not own. `alias` is the member that tells its interface from the others.
 */
export function referenceByName<T extends ITakoformReference>(
  scope: Construct,
  id: string,
  kind: string,
  name: string,
  alias: keyof T,
): T {
  const construct = new Construct(scope, id);
  at(construct, () => refuseAny([Token.isUnresolved(name) ? undefined : nameProblem("name", name)]));
  return Object.assign(construct, { kind, name, [alias]: name }) as unknown as T;
}
