import { IConstruct } from "constructs";

/** Runs a step for a construct, and puts that construct's path in front of any error. */
export function at<T>(construct: IConstruct, step: () => T): T {
  try {
    return step();
  } catch (error) {
    const { message } = error as Error;
    throw message.startsWith("[") ? error : new Error(`[${construct.node.path}] ${message}`);
  }
}
