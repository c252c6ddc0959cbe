import { Artifact, ArtifactFile, uploadManifest } from "../../forms/artifact";
import { FORMS } from "../../forms/catalog";
import { DIGEST, grammarProblem, show } from "../../forms/grammars";
import { canonicalJson } from "../../forms/json";
import { checkObject } from "../input";
import { Refusal, refuseProblems } from "../refusal";

const MANIFEST = {
  apiVersion: "string",
  kind: "string",
  mainModule: "string?",
  modules: "array?",
  files: "array?",
} as const;
const ENTRY = { name: "string?", path: "string?", mediaType: "string", size: "number", digest: "string" } as const;
const SOURCE_MAP = "application/source-map+json";

/** Parses an upload's manifest. `Artifacts.check` applies the lane's limits and its rules for paths. */
export function readManifest(manifest: unknown): Artifact {
  const { kind: written, mainModule, modules, files } = checkObject("The manifest", manifest, MANIFEST, "badArtifact");
  const kind = FORMS.find((form) => form.artifact === written)?.artifact;
  if (!kind) throw new Refusal("badArtifact", `There is no manifest of kind ${show(written)}.`);
  const artifact = { kind, mainModule, files: (modules ?? files ?? []).map(readEntry) };
  // Writing the manifest back and comparing shows that it has exactly the members that its kind requires.
  if (canonicalJson(uploadManifest(artifact)) !== canonicalJson(manifest)) {
    throw new Refusal("badArtifact", `The manifest lacks the apiVersion or the members of a ${kind}, or has others.`);
  }
  if (kind === "WorkerBundle") refuseProblems("badArtifact", sourceMapProblems(artifact.files));
  return artifact;
}

function readEntry(entry: unknown): ArtifactFile {
  const {
    name,
    path = name ?? "",
    mediaType,
    size,
    digest,
  } = checkObject("A manifest entry", entry, ENTRY, "badArtifact");
  refuseProblems("badArtifact", [
    grammarProblem(`The digest of ${show(path)}`, digest, DIGEST),
    Number.isInteger(size) && size >= 0 ? undefined : `The size of ${show(path)} is not a number of bytes.`,
  ]);
  return { path, mediaType, size, digest };
}

function sourceMapProblems(files: readonly ArtifactFile[]): string[] {
  const mapNames = new Set(files.map(({ path }) => `${path}.map`));
  return files
    .filter(({ path, mediaType }) => mediaType === SOURCE_MAP && !mapNames.has(path))
    .map(({ path }) => `The source map ${show(path)} belongs to no module. Name it after one, with .map added.`);
}
