import { env, exports as entrypoints, Remote, waitUntil, WorkerCode } from "cloudflare:workers";
import type { LocalArtifact } from "../../../forms/artifact";
import { COMPATIBILITY_DATE } from "./compatibility";
import { LocalFile, openFile } from "./backchannel-client";
import type { Guest, GuestEnv } from "./guest.workerd";
import type { SelectedVersion } from "./plan";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** How each importable media type becomes one of workerd's modules. Source maps are left out. */
const MODULES: Record<string, ((bytes: ArrayBuffer) => object) | undefined> = {
  "application/javascript+module": (bytes) => ({ js: utf8.decode(bytes) }),
  "text/plain": (bytes) => ({ text: utf8.decode(bytes) }),
  "application/octet-stream": (data) => ({ data }),
  "application/wasm": (wasm) => {
    if (!WebAssembly.validate(wasm)) throw new Error("It is not valid WebAssembly.");
    return { wasm };
  },
};

declare const WebAssembly: { validate(bytes: ArrayBuffer): boolean };

/**
 * A version's own isolate, which starts on first use. The version can reach nothing but the stubs that are made here.
 */
export function loadVersion({ uid, name, bundle, vars, bindings }: SelectedVersion): Remote<Guest> {
  if (!bundle) throw new Error("The version has no code.");
  return load(uid, name, bundle, () => {
    const stubs = bindings.map(({ name, kind, target }) => ({
      name,
      kind,
      stub: entrypoints[kind]?.({ props: { target } }),
    }));
    return { env: { vars, bindings: stubs } satisfies GuestEnv, globalOutbound: entrypoints.Outbound?.({ props: {} }) };
  });
}

/** Loads a bundle with no bindings and no network, to see what it exports. */
export function loadForInspection(bundle: LocalArtifact, digest: string): Remote<Guest> {
  return load(digest, "bundle", bundle, () => ({ env: {}, globalOutbound: null }));
}

function load(
  id: string,
  name: string,
  bundle: LocalArtifact,
  capabilities: () => Pick<WorkerCode, "env" | "globalOutbound">,
) {
  const worker = env.LOADER.get(id, () => {
    const code = codeOf(name, bundle).then((modules) => ({ ...modules, ...capabilities() }));
    // Every later request shares this load, so the load must finish even if the first request is abandoned.
    waitUntil(code);
    return code;
  });
  return worker.getEntrypoint<Guest>();
}

async function codeOf(name: string, { mainModule, files }: LocalArtifact) {
  const entry = `
    import { createEntrypoint } from "takoform:guest";
    import * as main from ${JSON.stringify(`./${mainModule}`)};
    export default createEntrypoint(main);`;
  const modules: WorkerCode["modules"] = {
    ...Object.fromEntries((await Promise.all(files.map(moduleOf))).flat()),
    "takoform:entry": { js: entry },
    "takoform:guest": { js: env.GUEST_SOURCE },
    "takoform:name": { text: name },
  };
  const compatibilityFlags = ["disallow_importable_env"];
  return { compatibilityDate: COMPATIBILITY_DATE, compatibilityFlags, mainModule: "takoform:entry", modules };
}

async function moduleOf(file: LocalFile): Promise<[string, object][]> {
  const convert = MODULES[file.mediaType];
  if (!convert) return [];
  const bytes = await (await openFile(file)).arrayBuffer();
  try {
    return [[file.path, convert(bytes)]];
  } catch (error) {
    throw new Error(`${file.path} does not load as ${file.mediaType}: ${(error as Error).message}`);
  }
}
