import { delimiter } from "node:path";

/** Whether the Python wheel's wrapper started this process. It runs the command from a temporary folder of jsii's. */
export const FROM_WHEEL = /[\\/]jsii-kernel-[^\\/]+[\\/]/.test(process.argv[1]);

/**
 * The environment as the user set it. The wrapper puts Node's folder first on PATH, where it can hide a virtual
 * environment's Python, passes on its own Node options, and turns off the cache that makes a Python app start quickly.
 */
export function userEnvironment(): NodeJS.ProcessEnv {
  if (!FROM_WHEEL) return process.env;
  const [nodeFolder, ...folders] = (process.env.PATH ?? "").split(delimiter);
  const PATH = [...folders, nodeFolder].join(delimiter);
  return { ...process.env, PATH, NODE_OPTIONS: undefined, JSII_RUNTIME_PACKAGE_CACHE: undefined };
}
