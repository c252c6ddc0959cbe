import { Artifact, artifactProblems, hexOf, LocalArtifact } from "../../forms/artifact";
import { formOf } from "../../forms/catalog";
import { Lane } from "../../forms/types";
import { refuseProblems } from "../refusal";
import { CurrentSettings } from "../settings";
import { Blobs } from "../store/blobs";
import { Store, Table } from "../store/store";
import { Draft } from "./resource";
import { ResourceIndex } from "./resource-index";

/** The complete artifacts: manifests whose files have all been verified and stored as blobs. */
export class Artifacts {
  private readonly table: Table<Artifact>;
  private readonly withPaths = new WeakMap<Artifact, LocalArtifact>();

  constructor(
    store: Store,
    private readonly blobs: Blobs,
    private readonly resources: ResourceIndex,
    private readonly settings: CurrentSettings,
  ) {
    this.table = store.table<Artifact>("artifacts");
  }

  get(key: string): LocalArtifact | undefined {
    const artifact = this.table.get(key);
    if (!artifact) return undefined;
    if (!this.withPaths.has(artifact)) {
      const files = artifact.files.map((file) => ({ ...file, source: this.blobs.pathOf(hexOf(file.digest)) }));
      this.withPaths.set(artifact, { ...artifact, files });
    }
    return this.withPaths.get(artifact);
  }

  /** The files of the bundle or migration set with this uid. */
  of(uid: unknown): LocalArtifact | undefined {
    const resource = this.resources.get(uid);
    return resource && this.get(artifactKey(resource));
  }

  check(artifact: Artifact, lane: Lane): void {
    refuseProblems("badArtifact", artifactProblems(artifact, lane, this.settings().artifactLimits));
  }

  add(key: string, artifact: Artifact): void {
    if (!this.table.get(key)) this.table.set(key, artifact);
  }
}

/**
 * The key under which a resource's artifact is stored. An uploaded manifest is keyed by its digest. A v2 manifest does
 * not say what kind of artifact it lists, so its key includes the kind.
 */
export function artifactKey({ kind, spec }: Draft): string {
  if (typeof spec.manifestDigest === "string") return spec.manifestDigest;
  return `${formOf(kind).artifact}:${(spec.artifact as { sha256: string }).sha256}`;
}
