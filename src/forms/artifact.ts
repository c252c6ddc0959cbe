import { grammarProblem, oneOf, show } from "./grammars";
import { canonicalJson, sha256 } from "./json";
import { LANES } from "./lanes";
import { ArtifactKind, Lane } from "./types";

export const JAVASCRIPT_MODULE = "application/javascript+module";
export const SQL = "application/sql";

export interface ArtifactFile {
  readonly path: string;
  readonly mediaType: string;
  readonly size: number;
  /** `sha256:` and the hex digest of the bytes. */
  readonly digest: string;
}

/** The files of a bundle or a migration set, whatever lane carries them. */
export interface Artifact<File extends ArtifactFile = ArtifactFile> {
  readonly kind: ArtifactKind;
  readonly mainModule?: string;
  readonly files: readonly File[];
}

/** An artifact whose bytes are on this machine. */
export type LocalArtifact = Artifact<ArtifactFile & { readonly source: string }>;

export interface ArtifactLimits {
  readonly maxFiles?: number;
  readonly maxBytes?: number;
}

export function hexOf(digest: string): string {
  return digest.slice("sha256:".length);
}

/** The manifest that the FormRef lanes upload. */
export function uploadManifest({ kind, mainModule, files }: Artifact): Record<string, unknown> {
  const head = { apiVersion: "artifacts.takoform.com/v1alpha1", kind };
  if (kind !== "WorkerBundle") {
    return { ...head, files: files.map(({ path, mediaType, size, digest }) => ({ path, mediaType, size, digest })) };
  }
  const modules = files.map(({ path, mediaType, size, digest }) => ({ name: path, mediaType, size, digest }));
  return { ...head, mainModule, modules };
}

/** The digest of the upload manifest, which identifies an artifact's content on every lane. */
export function contentDigest(artifact: Artifact): string {
  return `sha256:${sha256(canonicalJson(uploadManifest(artifact)))}`;
}

/** Tells whether two sets of assets have the same paths, whatever their content. */
export function pathsDigest({ files }: Pick<Artifact, "files">): string {
  return sha256(JSON.stringify(files.map(({ path }) => path).sort())).slice(0, 16);
}

/** Why traffic is not split between two versions whose assets have different paths, and what to do. */
export function differentAssetsProblem(one: string, other: string): string {
  return (
    `The assets of ${one} and ${other} have different paths. A Host picks a version for each request, so a page from ` +
    "one would often ask the other for a script that it lacks.\n" +
    "Give both versions all the files: deploy the old code with the new files added, then start the rollout with the " +
    "old files kept. Or switch all traffic at once, as canaryPercent: 100 does. If no page depends on the files that " +
    "differ, set allowDifferentAssets."
  );
}

export const MAX_MANIFEST_BYTES = 1024 * 1024;

/** The exact text of the manifest that a v2 Host fetches. */
export function publishedManifest(artifact: Artifact, urlOf: (file: ArtifactFile) => string): string {
  const files = artifact.files.map((file) => ({
    path: file.path,
    url: urlOf(file),
    sha256: hexOf(file.digest),
    mediaType: file.mediaType,
  }));
  // Keep the members in this order: the text must match, byte for byte, the manifest that takoserver builds when its
  // operator seeds the files.
  const manifest = JSON.stringify({ entrypoint: artifact.mainModule, files });
  const size = Buffer.byteLength(manifest);
  if (size <= MAX_MANIFEST_BYTES) return manifest;
  throw new Error(
    `Its manifest takes ${size} bytes, and lane v2 allows ${MAX_MANIFEST_BYTES}. Use fewer files, shorter paths or a shorter public URL.`,
  );
}

/** Everything that stops a lane, or a Host with lower limits, from carrying an artifact. */
export function artifactProblems(artifact: Artifact, lane: Lane, host: ArtifactLimits = {}): string[] {
  const { kind, files } = artifact;
  const rules = lane.artifacts;
  const over = (what: string, amount: number, laneLimit: number, hostLimit = Infinity) => {
    const [limit, owner] = hostLimit < laneLimit ? [hostLimit, "the Host"] : [laneLimit, `lane ${lane.name}`];
    return amount > limit ? `${what} is ${amount}, and ${owner} allows ${limit}.` : undefined;
  };
  const mediaTypes = {
    WorkerBundle: oneOf(...rules.moduleTypes),
    MigrationBundle: oneOf(SQL),
    StaticAssetBundle: {
      pattern: /^[a-z0-9][\w!#$&^.+-]*\/[a-z0-9][\w!#$&^.+-]*$/,
      rule: "a type/subtype with no parameters",
    },
  }[kind];
  const paths = new Set<string>();
  const problems = [
    files.length === 0 ? "There are no files." : undefined,
    over("The number of files", files.length, rules.maxFiles[kind], host.maxFiles),
    over(
      "The total size in bytes",
      files.reduce((sum, file) => sum + file.size, 0),
      rules.maxTotalBytes,
      host.maxBytes,
    ),
    ...files.flatMap(({ path, mediaType, size }) => [
      rules.path.pattern.test(path)
        ? undefined
        : `Lane ${lane.name} cannot carry ${show(path)}: a path must be ${rules.path.rule}.`,
      paths.size === paths.add(path).size ? `${show(path)} is listed twice.` : undefined,
      over(`The length in bytes of the path ${show(path)}`, Buffer.byteLength(path), rules.maxPathBytes),
      over(`The size in bytes of ${show(path)}`, size, rules.maxFileBytes),
      grammarProblem(`The media type of ${show(path)}`, mediaType, mediaTypes),
    ]),
    kind === "WorkerBundle" &&
    !files.some((file) => file.path === artifact.mainModule && file.mediaType === JAVASCRIPT_MODULE)
      ? `The main module ${show(artifact.mainModule)} is not among the JavaScript modules.`
      : undefined,
  ];
  return problems.filter((problem) => problem !== undefined);
}

/** The problems of `artifactProblems` as one message, with the repairs. */
export function filesProblem(artifact: Artifact, lane: Lane, host?: ArtifactLimits): string | undefined {
  const problems = artifactProblems(artifact, lane, host);
  if (problems.length === 0) return undefined;
  const roomier = LANES.find((each) => each !== lane && artifactProblems(artifact, each, host).length === 0);
  const pin = roomier ? ` Or, for a new stack, set hostApi to ${roomier.name}, which can carry them.` : "";
  return `${problems.join("\n")}\nChange these files, or list them in .takoformignore.${pin}`;
}
