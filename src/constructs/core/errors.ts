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
