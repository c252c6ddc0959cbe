// A program that reads a bundle from stdin, loads its modules as they are, and prints an Inspection. It has a process of
// its own because Node's vm loads ES modules only under a flag, and only asynchronously.
import { readFileSync, writeSync } from "node:fs";
import { deserialize } from "node:v8";
import { createContext, Module, runInContext, SourceTextModule, SyntheticModule } from "node:vm";
import { JAVASCRIPT_MODULE } from "../../forms/artifact";
import { resolveImport } from "../../forms/imports";
import { LoadedArtifact, LoadedFile } from "../../staging/artifacts";
import { dataModule, handlersOf, Inspection, PRELUDE, sandbox } from "./sandbox";

const { files, mainModule } = deserialize(readFileSync(0)) as LoadedArtifact;
const context = createContext(sandbox());
const modules = new Map<string, Module>();

function moduleAt(path: string): Module {
  if (!modules.has(path)) modules.set(path, compile(files.find((file) => file.path === path)!));
  return modules.get(path)!;
}

function compile(file: LoadedFile): Module {
  const options = { context, identifier: file.path };
  if (file.mediaType === JAVASCRIPT_MODULE) return new SourceTextModule(Buffer.from(file.bytes).toString(), options);
  const data: SyntheticModule = new SyntheticModule(
    ["default"],
    () => data.setExport("default", dataModule(file)),
    options,
  );
  return data;
}

async function inspect(): Promise<Inspection> {
  runInContext(PRELUDE, context);
  const plainPrototypes: unknown[] = [runInContext("Object.prototype", context), null];
  const main = moduleAt(mainModule!);
  await main.link((specifier, { identifier }) => moduleAt(resolveImport(files, identifier, specifier)));
  await main.evaluate();
  const exported: unknown = Reflect.get(main.namespace, "default");
  const plain = typeof exported === "object" && !!exported && plainPrototypes.includes(Object.getPrototypeOf(exported));
  return { plain, handlers: handlersOf(exported) };
}

void inspect()
  .catch((error: unknown) => ({ failure: String(error) }))
  .then((inspection) => writeSync(1, JSON.stringify(inspection)));
