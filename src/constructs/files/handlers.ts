import { runInNewContext } from "node:vm";
import { JAVASCRIPT_MODULE } from "../../forms/artifact";
import { HANDLERS } from "../../forms/catalog";
import { loadedArtifact, LoadedArtifact, loadedFile } from "../../staging/artifacts";
import { lex, mainSource } from "./lexer";
import { dataModule, handlersOf, Inspection, LOADS_WITHIN, PRELUDE, sandbox } from "./sandbox";

const NO_HANDLER = `The Worker has none of the handlers ${HANDLERS.join(", ")}. Write: export default { fetch(request, env) { … } }`;

/** The handlers that an inspection found. Throws if it found none. */
export function requireHandlers(inspection: Inspection): string[] {
  if (inspection.failure !== undefined) {
    throw new Error(
      `Loading the Worker to find its handlers failed: ${inspection.failure}. Correct that, or list them in handlers.`,
    );
  }
  if (inspection.handlers.length === 0) throw new Error(NO_HANDLER);
  return inspection.handlers;
}

/**
 * Loads a bundle from `bundle` to find its handlers, since a framework builds its default export at run time. That
 * bundle is one module of a known shape, so it loads in this process.
 */
export function inspectBundled(artifact: LoadedArtifact): Inspection {
  const outcome: { exported?: unknown; error?: unknown; settled?: boolean } = {};
  const importFile = (specifier: string) => dataModule(artifact.files.find(({ path }) => `./${path}` === specifier)!);
  const { body, local } = takeApart(mainSource(artifact));
  const script = `${PRELUDE}
    (async () => { "use strict"; ${withoutImports(body)}\nreturn [${local}]; })()
    .then(([value]) => { outcome.exported = value }, (error) => { outcome.error = error }).then(() => { outcome.settled = true })`;
  try {
    runInNewContext(script, sandbox({ outcome, importFile }), {
      timeout: LOADS_WITHIN,
      microtaskMode: "afterEvaluate",
    });
  } catch (error) {
    outcome.error = error;
  }
  if (outcome.error !== undefined) return { failure: String(outcome.error) };
  return outcome.settled ? { handlers: handlersOf(outcome.exported) } : { failure: "it waits for something" };
}

/**
 * Replaces the default export of a bundle from `bundle` with a plain object that has exactly these handlers. They are
 * written after esbuild has run, as literal methods, because some Hosts find handlers by reading the source.
 */
export function withHandlers(artifact: LoadedArtifact, handlers: readonly string[]): LoadedArtifact {
  const { body, local, named, tail } = takeApart(mainSource(artifact));
  // The methods would hide a missing handler from the Host, so the module refuses to load without it.
  const checks = handlers.map((name) => {
    const message = `The Worker declares ${name}, which its code does not export. Export it, or remove it from handlers.`;
    return `if(typeof ${local}?.${name}!="function")throw new TypeError(${JSON.stringify(message)});`;
  });
  const methods = handlers.map((name) => `${name}(){return ${local}.${name}(...arguments)}`);
  const source = `${body}\n${checks.join("")}\nexport{${named.join(",")}};export default{${methods.join(",")}};\n${tail}`;
  const main = loadedFile(artifact.mainModule!, JAVASCRIPT_MODULE, Buffer.from(source));
  const { kind, mainModule, files } = artifact;
  return loadedArtifact({ kind, mainModule, files: files.map((file) => (file.path === mainModule ? main : file)) });
}

/**
 * Takes the one export statement out of esbuild's output. `local` is the variable that holds the default export, `named`
 * has the other exports' clauses, and `tail` the licence comments that follow the statement.
 */
function takeApart(source: string): { body: string; local: string; named: string[]; tail: string } {
  const [, exports] = lex(source);
  const main = exports.find(({ n }) => n === "default");
  if (!main) throw new Error(NO_HANDLER);
  const start = source.lastIndexOf("export", (main.ln ? exports[0].ls : main.s) - 1);
  if (!main.ln) {
    // A CommonJS entry ends in `export default` and an expression.
    const local = "takoform$default";
    return { body: `${source.slice(0, start)}var ${local}=${source.slice(main.e)}`, local, named: [], tail: "" };
  }
  const named = exports.filter((each) => each !== main).map(({ ln, n }) => `${ln ?? n} as ${exportName(n)}`);
  const tail = source.slice(exports[exports.length - 1].e).replace(/^[^}]*\};?\s*/, "");
  return { body: source.slice(0, start), local: main.ln, named, tail };
}

function exportName(name: string): string {
  return /^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name);
}

/** Makes esbuild's output, which imports only copied files, fit for the body of a function. */
function withoutImports(source: string): string {
  return lex(source)[0].reduceRight((text, { ss, se, n, d }) => {
    if (d >= 0) return text;
    const name = /^import\s*([\w$]+)/.exec(source.slice(ss, se))?.[1];
    const replacement = n === undefined ? "({})" : name ? `const ${name} = importFile(${JSON.stringify(n)})` : "";
    return text.slice(0, ss) + replacement + text.slice(se);
  }, source);
}
