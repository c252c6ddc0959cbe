import { rmSync } from "node:fs";
import { lockFolder } from "../../host/store/lock";
import { Deployer } from "../dev/deployer";
import { Watcher } from "../dev/watcher";
import { Engine } from "../engine";
import { localPath } from "../local/folder";
import { serve } from "../local/serve";
import { stopSignal } from "../local/stop";
import { messageOf, tell } from "../output";
import { readProject } from "../project/app";

interface Flags {
  readonly port: number;
  readonly reset?: boolean;
  readonly watch?: string[];
}

export async function run(stackNames: string[], { port, reset, watch = [] }: Flags): Promise<void> {
  const signal = stopSignal();
  const project = readProject();
  const engine = await Engine.find();
  await lockFolder(localPath()).catch(() => {
    throw new Error('"takoform dev" is already running in this project. Stop it first.');
  });
  if (reset) rmSync(localPath("dev"), { recursive: true, force: true });

  const host = await serve({ port, dataDir: localPath("dev", "host") });
  let watcher: Watcher | undefined;
  try {
    watcher = await Watcher.start([".", ...watch], project.output);
    tell("Deploying to a private local Host. Each save deploys again, and Ctrl-C stops.");
    await follow(new Deployer({ engine, host, output: localPath("dev", "out"), stackNames, signal }), watcher, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await Promise.all([watcher?.close(), host.close()]);
  }
}

/** Deploys after each change until `signal` aborts. It only tells news, since its own log may be a watched file. */
async function follow(deployer: Deployer, watcher: Watcher, signal: AbortSignal): Promise<never> {
  let problem: string | undefined;
  for (;;) {
    const start = performance.now();
    try {
      const changed = await deployer.deploy();
      if (changed || problem) tell(`Deployed in ${((performance.now() - start) / 1000).toFixed(1)} s.`);
      problem = undefined;
    } catch (error) {
      signal.throwIfAborted();
      const message = messageOf(error);
      if (message !== problem) tell(`Error: ${message}\n\nWhat was last deployed keeps serving. Save to try again.`);
      problem = message;
    }
    await watcher.changed(signal);
  }
}
