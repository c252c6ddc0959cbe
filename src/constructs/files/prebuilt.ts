import { join } from "node:path";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { LoadedArtifact } from "../../staging/artifacts";
import { Inspection, LOADS_WITHIN } from "./sandbox";

/** The path goes through the package's root, so that it also works from src/. */
const PROGRAM = join(__dirname, "../../../lib/constructs/files/inspection-thread.js");
const BY_DIGEST = new Map<string, Inspection>();

/** One thread serves all bundles, since starting it takes far longer than loading a small one. */
let thread: ReturnType<typeof startThread> | undefined;

/** Loads ready-made modules to see their default export. Throws if they load and no Host would take that export. */
export function inspectPrebuilt(artifact: LoadedArtifact): Inspection {
  const inspection = BY_DIGEST.get(artifact.digest) ?? load(artifact);
  BY_DIGEST.set(artifact.digest, inspection);
  if (inspection.failure !== undefined || inspection.plain) return inspection;
  throw new Error(
    `The default export of ${artifact.mainModule} must be a plain object, and not a class or an instance of one. ` +
      "Write: export default { fetch(...args) { return app.fetch(...args); } }. Or use Code.fromEntry, which adds that.",
  );
}

function load(artifact: LoadedArtifact): Inspection {
  const { worker, port, answered } = (thread ??= startThread());
  const before = Atomics.load(answered, 0);
  port.postMessage(artifact);
  Atomics.wait(answered, 0, before, LOADS_WITHIN);
  const answer = receiveMessageOnPort(port);
  if (answer) return answer.message as Inspection;
  void worker.terminate();
  thread = undefined;
  return { failure: "it does not finish loading" };
}

function startThread() {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(PROGRAM, {
    workerData: { port: port2, answered },
    transferList: [port2],
    execArgv: ["--experimental-vm-modules", "--no-warnings"],
    env: {},
  });
  worker.unref();
  return { worker, port, answered };
}
