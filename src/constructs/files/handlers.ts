import { runInNewContext } from "node:vm";
import type * as Lexer from "es-module-lexer" with { "resolution-mode": "import" };
import { HANDLERS } from "../../forms/catalog";
import { LoadedArtifact } from "../../staging/artifacts";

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
const LOADS_WITHIN = 5000;

/**
 * The handlers on the default export of a bundle from `bundle`. A framework builds that object at run time, so the only
 * way to know is to load the module, as a Host does.
 */
export function exportedHandlers(artifact: LoadedArtifact): string[] {
  const outcome: { exported?: Record<string, unknown>; error?: unknown; settled?: boolean } = {};
  const never = () => new Promise(() => undefined);
  const sandbox = {
    outcome,
    importFile: (path: string) => importFile(artifact, path),
    fetch: never,
    setTimeout: never,
    setInterval: never,
  };
  for (const name of GLOBALS)
    Object.defineProperty(sandbox, name, { get: () => Reflect.get(globalThis, name), configurable: true });
  const script = `var self = globalThis;
    WebAssembly.instantiate = async (module, imports) => new WebAssembly.Instance(module, imports);
    (async () => { "use strict"; ${asFunctionBody(artifact)} })()
    .then((value) => { outcome.exported = value }, (error) => { outcome.error = error }).then(() => { outcome.settled = true })`;
  try {
    runInNewContext(script, sandbox, { timeout: LOADS_WITHIN, microtaskMode: "afterEvaluate" });
  } catch (error) {
    outcome.error = error;
  }
  if (outcome.error !== undefined || !outcome.settled) {
    const cause = outcome.error === undefined ? "it waits for something" : String(outcome.error);
    throw new Error(
      `Loading the Worker to find its handlers failed: ${cause}. Correct that, or list them in handlers.`,
    );
  }
  const handlers = HANDLERS.filter((handler) => typeof outcome.exported?.[handler] === "function");
  const inherited = handlers.find((handler) => !Object.hasOwn(outcome.exported!, handler));
  if (inherited) {
    throw new Error(
      `The default export inherits ${inherited}, and a Host only calls its own properties. ` +
        `Write: export default { ${inherited}: (...args) => app.${inherited}(...args) }`,
    );
  }
  if (handlers.length > 0) return handlers;
  throw new Error(
    `The Worker has none of the handlers ${HANDLERS.join(", ")}. Write: export default { fetch(request, env) { … } }`,
  );
}

/** Rewrites esbuild's output, which imports only copied files and ends in one export statement, to return its default export. */
function asFunctionBody({ files, mainModule }: LoadedArtifact): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- its CommonJS build has no types of its own
  const { initSync, parse } = require("es-module-lexer") as typeof Lexer;
  initSync();
  const source = Buffer.from(files.find((file) => file.path === mainModule)!.bytes).toString();
  const [imports, exports] = parse(source);
  const end = exports.length > 0 ? source.lastIndexOf("export", exports[0].ls - 1) : source.length;
  const body = [...imports].reverse().reduce(
    (text, { ss, se, n, d }) => {
      if (d >= 0) return text;
      const name = /^import\s*([\w$]+)/.exec(source.slice(ss, se))?.[1];
      const replacement = n === undefined ? "({})" : name ? `const ${name} = importFile(${JSON.stringify(n)})` : "";
      return text.slice(0, ss) + replacement + text.slice(se);
    },
    source.slice(0, end),
  );
  return `${body}\nreturn ${exports.find(({ n }) => n === "default")?.ln ?? "undefined"};`;
}

function importFile({ files }: LoadedArtifact, specifier: string): unknown {
  const { bytes, mediaType } = files.find(({ path }) => `./${path}` === specifier)!;
  const { Module } = Reflect.get(globalThis, "WebAssembly") as { Module: new (bytes: Uint8Array) => unknown };
  return mediaType === "application/wasm" ? new Module(bytes) : Uint8Array.from(bytes).buffer;
}
