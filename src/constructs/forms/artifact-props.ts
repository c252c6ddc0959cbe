import { RevisionProps } from "../core/resource-props";

/** A manifest that is already where a v2 Host can fetch it. */
export interface PublishedArtifact {
  /** The manifest's HTTPS URL, with no user, query or fragment. */
  readonly url: string;

  /** The SHA-256 of the manifest's bytes, as 64 lower-case hex digits. */
  readonly sha256: string;
}

/** The ways to name an artifact without having its files. */
export interface ArtifactProps extends RevisionProps {
  /**
   * Before v2, the digest of a manifest that the Host already holds.
   * @default - the local files are sent
   */
  readonly manifestDigest?: string;

  /**
   * On v2, a manifest that is already published.
   * @default - the local files are sent
   */
  readonly artifact?: PublishedArtifact;
}
