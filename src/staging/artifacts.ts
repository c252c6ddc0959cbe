import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Artifact, ArtifactFile, contentDigest, hexOf, LocalArtifact } from "../forms/artifact";
import { sha256 } from "../forms/json";

export type LoadedFile = ArtifactFile & { readonly bytes: Uint8Array };

/** An artifact with the very bytes that were hashed, so that a file saved meanwhile cannot be staged in their place. */
export interface LoadedArtifact extends Artifact<LoadedFile> {
  readonly digest: string;
}

const FOLDER = "takoform/artifacts";

export function loadedFile(path: string, mediaType: string, bytes: Uint8Array): LoadedFile {
  return { path, mediaType, bytes, size: bytes.length, digest: `sha256:${sha256(bytes)}` };
}

export function loadedArtifact(artifact: Artifact<LoadedFile>): LoadedArtifact {
  return { ...artifact, digest: contentDigest(artifact) };
}

/** Where the plugin finds an artifact, from the stack's folder. */
export function manifestFile({ digest }: LoadedArtifact): string {
  return `${FOLDER}/${hexOf(digest)}.json`;
}

/** Writes each manifest and each distinct file once, and removes what earlier runs staged and nothing uses. */
export function stageArtifacts(stackFolder: string, artifacts: readonly LoadedArtifact[]): void {
  const wanted = new Map<string, Uint8Array>();
  for (const artifact of artifacts) {
    const files = artifact.files.map(({ bytes, ...file }) => {
      const source = `${FOLDER}/${hexOf(file.digest)}`;
      wanted.set(source, bytes);
      return { ...file, source };
    });
    const staged: LocalArtifact = { kind: artifact.kind, mainModule: artifact.mainModule, files };
    wanted.set(manifestFile(artifact), Buffer.from(JSON.stringify(staged)));
  }
  mkdirSync(join(stackFolder, FOLDER), { recursive: true });
  for (const name of readdirSync(join(stackFolder, FOLDER))) {
    const file = `${FOLDER}/${name}`;
    // A name is the digest of the content, so only a write that was cut short can differ.
    if (statSync(join(stackFolder, file)).size === wanted.get(file)?.length) wanted.delete(file);
    else rmSync(join(stackFolder, file));
  }
  for (const [file, bytes] of wanted) writeFileSync(join(stackFolder, file), bytes);
}

/** The artifacts that synth staged in a stack's folder. */
export function stagedArtifacts(stackFolder: string): LocalArtifact[] {
  const folder = join(stackFolder, FOLDER);
  const manifests = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return manifests.map((name) => readStagedArtifact(stackFolder, `${FOLDER}/${name}`));
}

export function readStagedArtifact(stackFolder: string, manifest: string): LocalArtifact {
  const file = resolve(stackFolder, manifest);
  if (!existsSync(file))
    throw new Error(`${file} is missing. Synthesise again, or copy the whole folder of the stack.`);
  const artifact = JSON.parse(readFileSync(file, "utf8")) as LocalArtifact;
  return { ...artifact, files: artifact.files.map((each) => ({ ...each, source: resolve(stackFolder, each.source) })) };
}
