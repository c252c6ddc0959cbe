import { IConstruct } from "constructs";

/** A path in brackets, as opposed to a JSON list of files. */
const HAS_PATH = /^\[(?!")/;

/** Runs a step for a construct, and puts that construct's path in front of any error. */
export function at<T>(construct: IConstruct, step: () => T): T {
  try {
    return step();
  } catch (error) {
    const { message } = error as Error;
    throw HAS_PATH.test(message) ? error : new Error(`[${construct.node.path}] ${message}`);
  }
}

/** jsii translates the keys of a Python dict only outside lists. In one, a snake-case key would be ignored. */
export function refuseSnakeCase(prop: string, items: readonly object[] = [], struct: string): void {
  const key = items.flatMap((item) => Object.keys(item)).find((name) => name.includes("_"));
  if (key)
    throw new Error(`An entry of ${prop} has the unknown key "${key}". In Python, use ${struct}(…), not a dict.`);
}
