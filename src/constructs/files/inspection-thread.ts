// A worker thread that is sent bundles, loads their modules as they are, and answers each with an Inspection. Node's vm
// loads ES modules only under a flag, and only asynchronously, while synth is synchronous.
import { setTimeout as sleep } from "node:timers/promises";
import { Context, createContext, Module, runInContext, SourceTextModule, SyntheticModule } from "node:vm";
import { MessagePort, workerData } from "node:worker_threads";
import { JAVASCRIPT_MODULE } from "../../forms/artifact";
import { resolveImport } from "../../forms/imports";
import { LoadedArtifact, LoadedFile } from "../../staging/artifacts";
import { dataModule, handlersOf, Inspection, PRELUDE, sandbox } from "./sandbox";

const { port, answered } = workerData as { port: MessagePort; answered: Int32Array };

/** The sandbox has no timers and no network, so a module that has not loaded by then never will. */
const SETTLES_WITHIN = 500;

function compile(file: LoadedFile, context: Context): Module {
  const options = { context, identifier: file.path };
  if (file.mediaType === JAVASCRIPT_MODULE) return new SourceTextModule(Buffer.from(file.bytes).toString(), options);
  const data: SyntheticModule = new SyntheticModule(
    ["default"],
    () => data.setExport("default", dataModule(file)),
    options,
  );
  return data;
}

async function inspect({ files, mainModule }: LoadedArtifact): Promise<Inspection> {
  const context = createContext(sandbox());
  const modules = new Map<string, Module>();
  const moduleAt = (path: string) => {
    if (!modules.has(path))
      modules.set(
        path,
        compile(
          files.find((file) => file.path === path)!,
          context,
        ),
      );
    return modules.get(path)!;
  };
  runInContext(PRELUDE, context);
  const plainPrototypes: unknown[] = [runInContext("Object.prototype", context), null];
  const main = moduleAt(mainModule!);
  await main.link((specifier, { identifier }) => moduleAt(resolveImport(files, identifier, specifier)));
  if (await Promise.race([main.evaluate(), sleep(SETTLES_WITHIN, true)])) return { failure: "it waits for something" };
  const exported: unknown = Reflect.get(main.namespace, "default");
  const plain = typeof exported === "object" && !!exported && plainPrototypes.includes(Object.getPrototypeOf(exported));
  return { plain, handlers: handlersOf(exported) };
}

// A promise that one bundle leaves rejected must not end the thread for the next.
process.on("unhandledRejection", () => undefined);
port.on("message", async (artifact: LoadedArtifact) => {
  port.postMessage(await inspect(artifact).catch((error: unknown) => ({ failure: String(error) })));
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
});
