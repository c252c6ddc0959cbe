import { HANDLERS } from "../../forms/catalog";
import { LoadedFile } from "../../staging/artifacts";

/** What loading a Worker's main module showed of its default export, or why the module did not load. */
export type Inspection =
  | { readonly failure: string }
  | { readonly failure?: undefined; readonly plain?: boolean; readonly handlers: string[] };

/** The web globals that a module may use while it loads. It gets no `process`, `require`, network or timers. */
const GLOBALS = [
  ...[
    "URL",
    "URLSearchParams",
    "TextEncoder",
    "TextDecoder",
    "atob",
    "btoa",
    "crypto",
    "structuredClone",
    "performance",
  ],
  ...["Request", "Response", "Headers", "FormData", "Blob", "File", "AbortController", "AbortSignal", "DOMException"],
  ...["ReadableStream", "WritableStream", "TransformStream", "Event", "EventTarget"],
];

export const LOADS_WITHIN = 5000;

/** Completes the sandbox from within. Node's own `instantiate` would finish only after the sandbox has stopped. */
export const PRELUDE = `var self = globalThis;
  WebAssembly.instantiate = async (module, imports) => new WebAssembly.Instance(module, imports);`;

/** The globals of a context in which to load a Worker's modules. */
export function sandbox(extras: object = {}): object {
  const never = () => new Promise(() => undefined);
  const globals = { ...extras, fetch: never, setTimeout: never, setInterval: never };
  for (const name of GLOBALS)
    Object.defineProperty(globals, name, { get: () => Reflect.get(globalThis, name), configurable: true });
  return globals;
}

/** The default export of a file that is not JavaScript. */
export function dataModule({ bytes, mediaType }: LoadedFile): unknown {
  const { Module } = Reflect.get(globalThis, "WebAssembly") as { Module: new (bytes: Uint8Array) => unknown };
  if (mediaType === "application/wasm") return new Module(bytes);
  return mediaType === "text/plain" ? Buffer.from(bytes).toString() : Uint8Array.from(bytes).buffer;
}

/** The handlers of a default export, its own or inherited. `in` rules out a router whose Proxy answers to any name. */
export function handlersOf(exported: unknown): string[] {
  const object = Object(exported) as Record<string, unknown>;
  return HANDLERS.filter((name) => name in object && typeof object[name] === "function");
}
