import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { contentDigest, LocalArtifact } from "../forms/artifact";
import { Form } from "../forms/types";
import { readStagedArtifact } from "../staging/artifacts";
import { fileListOf } from "./schema";
import { holdsUnknown, State, text, UNKNOWN } from "./values";

/** The files behind a resource: those that synth staged, or those that HCL lists. Nothing if it names a digest alone. */
export function localArtifact(form: Form, state: State, directory: string): LocalArtifact | undefined {
  const staged = text(state.manifest_file);
  if (staged) return readStagedArtifact(directory, staged);
  const { list, path, mediaType } = fileListOf(form);
  if (!form.artifact || !state[list] || holdsUnknown([state[list], state.main_module])) return undefined;
  const files = (state[list] as State[]).map((entry) => ({
    path: entry[path] as string,
    mediaType: entry[mediaType] as string,
    size: entry.size as number,
    digest: entry.digest as string,
    source: resolve(directory, entry.content_file as string),
  }));
  return { kind: form.artifact, mainModule: text(state.main_module), files };
}

/** Fills in the size and digest of each file that HCL lists, and the digest of the whole. */
export async function withDigests(form: Form, config: State, directory: string): Promise<State> {
  const { list } = fileListOf(form);
  if (!form.artifact || !config[list]) return config;
  if (holdsUnknown([config[list], config.main_module])) {
    const unmeasured = (entry: unknown) =>
      entry === UNKNOWN ? entry : { ...(entry as State), size: UNKNOWN, digest: UNKNOWN };
    const entries = Array.isArray(config[list]) ? config[list].map(unmeasured) : UNKNOWN;
    return { ...config, [list]: entries, manifest_digest: config.manifest_digest ?? UNKNOWN };
  }
  const entries: State[] = [];
  for (const entry of config[list] as State[]) entries.push({ ...entry, ...(await measure(entry, directory)) });
  const measured = { ...config, [list]: entries };
  const digest = contentDigest(localArtifact(form, measured, directory)!);
  if ((text(config.manifest_digest) ?? digest) !== digest) {
    throw new Error(
      `manifest_digest is ${text(config.manifest_digest)}, but the files give ${digest}. Remove manifest_digest.`,
    );
  }
  return { ...measured, manifest_digest: config.manifest_digest ?? digest };
}

async function measure({ content_file: file }: State, directory: string): Promise<State> {
  if (typeof file !== "string")
    throw new Error("A listed file has no content_file. Give each one the path of its bytes.");
  const hash = createHash("sha256");
  const stream = createReadStream(resolve(directory, file));
  for await (const chunk of stream) hash.update(chunk as Buffer);
  return { size: stream.bytesRead, digest: `sha256:${hash.digest("hex")}` };
}
