import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { contentDigest, LocalArtifact, uploadManifest } from "../../forms/artifact";
import { Api, parse } from "../api";
import { UPLOADS_AT_ONCE, concurrently } from "../concurrently";
import { HostError, ProtocolError } from "../errors";
import { Commit, Upload } from "./documents";

/** A Host may forget an unfinished upload, as when it restarts. Starting again sends only what it still lacks. */
const SESSIONS = 3;

/** Sends artifacts through the FormRef lanes' upload routes. */
export class Uploader {
  private readonly limit = pLimit(UPLOADS_AT_ONCE);

  constructor(
    private readonly api: Api,
    private readonly base: string,
    /** Waits for the Operation in a 202, and gives its result unless the Host has forgotten it. */
    private readonly resultOf: (accepted: unknown, signal: AbortSignal) => Promise<unknown>,
  ) {}

  async upload(artifact: LocalArtifact, signal: AbortSignal): Promise<void> {
    for (let left = SESSIONS; ; left--) {
      try {
        return await this.session(artifact, signal);
      } catch (error) {
        const forgotten =
          error instanceof HostError && /^(?:artifact_missing|operation_not_found)$/.test(error.facts.code);
        if (!forgotten || left === 1) throw error;
      }
    }
  }

  private async session(artifact: LocalArtifact, signal: AbortSignal): Promise<void> {
    const post = (path: string, body?: string) =>
      this.api.call({ method: "POST", path, body, headers: { "idempotency-key": randomUUID() } }, signal);
    const started = await post(
      `${this.base}/artifacts/uploads`,
      JSON.stringify({ manifest: uploadManifest(artifact) }),
    );
    const { uploadId, missingBlobs } = parse(Upload, started.json, "an upload");
    const session = `${this.base}/artifacts/uploads/${uploadId}`;

    const files = new Map(artifact.files.map((file) => [file.digest, file]));
    await concurrently(this.limit, missingBlobs, async (digest) => {
      const body = files.get(digest);
      if (!body) throw new ProtocolError(`it wants the blob ${digest}, which the manifest does not list.`);
      await this.api.call({ method: "PUT", path: `${session}/blobs/${digest}`, body }, signal);
    });

    const { status, json } = await post(`${session}/commit`);
    const { manifestDigest } = parse(Commit, status === 202 ? await this.resultOf(json, signal) : json, "a commit");
    const expected = contentDigest(artifact);
    if (manifestDigest !== expected) throw new ProtocolError(`it committed ${manifestDigest} in place of ${expected}.`);
  }
}
