import { AwsV4Signer } from "aws4fetch";
import pLimit from "p-limit";
import { Artifact, contentDigest, hexOf, LocalArtifact, publishedManifest } from "../../forms/artifact";
import { sha256 } from "../../forms/json";
import { UPLOADS_AT_ONCE, concurrently } from "../concurrently";
import { ConnectionError } from "../errors";
import { Memo, untilAborted } from "../memo";
import { StoreSettings } from "../settings";
import { Request, Transport } from "../transport";

export interface Location {
  readonly url: string;
  readonly sha256: string;
}

/** The layout that an operator seeds: `<base>/manifest.json` and `<base>/files/<path>`, under the content's digest. */
export function heldLayout(artifact: Artifact, publicUrl: string): Location & { folder: string; manifest: string } {
  const folder = hexOf(contentDigest(artifact));
  const escape = (path: string) => path.split("/").map(encodeURIComponent).join("/");
  const manifest = publishedManifest(artifact, (file) => `${publicUrl}/${folder}/files/${escape(file.path)}`);
  return { folder, manifest, url: `${publicUrl}/${folder}/manifest.json`, sha256: sha256(manifest) };
}

/** Publishes artifacts to an S3-compatible bucket, under keys made of their digests. */
export class ArtifactStore {
  private readonly limit = pLimit(UPLOADS_AT_ONCE);
  private readonly stored = new Memo<void>();

  constructor(
    private readonly settings: StoreSettings,
    private readonly transportTo: (origin: string) => Transport,
    /** A store on the Host's own origin takes the Host's token. */
    private readonly hostOrigin: string,
  ) {}

  locate(artifact: LocalArtifact): { location: Location; upload(signal: AbortSignal): Promise<void> } {
    const { url: bucket, publicUrl } = this.settings;
    if (!bucket) {
      const { url, sha256: digest } = heldLayout(artifact, publicUrl);
      return { location: { url, sha256: digest }, upload: async () => undefined };
    }
    const manifest = publishedManifest(artifact, (file) => `${publicUrl}/blobs/${hexOf(file.digest)}`);
    const digest = sha256(manifest);
    const key = `manifests/${digest}.json`;
    const upload = async (signal: AbortSignal) => {
      await concurrently(this.limit, artifact.files, (file) =>
        this.store(`${bucket}/blobs/${hexOf(file.digest)}`, file, hexOf(file.digest), signal),
      );
      await this.store(`${bucket}/${key}`, manifest, digest, signal);
    };
    return { location: { url: `${publicUrl}/${key}`, sha256: digest }, upload };
  }

  private store(url: string, body: Request["body"], digest: string, signal: AbortSignal): Promise<void> {
    const storing = this.stored.get(url, async () => {
      // S3 answers 403 for a missing key unless the caller may list the bucket.
      if ((await this.send(new URL(url), { method: "HEAD" }, sha256(""), [200, 403, 404], signal)) === 200) return;
      await this.send(new URL(url), { method: "PUT", body }, digest, [200, 201, 204], signal);
    });
    return untilAborted(storing, signal);
  }

  private send(url: URL, request: Omit<Request, "path">, digest: string, expected: number[], signal: AbortSignal) {
    const transport = this.transportTo(url.origin);
    return transport.retrier.run(async () => {
      const headers = url.origin === this.hostOrigin ? {} : await this.sign(url, request.method, digest);
      const { status, bytes } = await transport.send({ ...request, path: url.pathname, headers }, signal);
      if (expected.includes(status)) return status;
      const code = /<Code>(\w+)<\/Code>/.exec(bytes.toString())?.[1] ?? "no code";
      throw new ConnectionError(
        `The artifact store answered ${request.method} ${url.href} with HTTP ${status} (${code}).\n` +
          "Check that the bucket exists, and that AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION may write to it.",
        status === 429 || status >= 500,
      );
    }, signal);
  }

  private async sign(url: URL, method: string, digest: string): Promise<Record<string, string>> {
    const { credentials, region } = this.settings;
    if (!credentials) {
      throw new Error(`Publishing to ${url.origin} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Set them.`);
    }
    const headers = { "x-amz-content-sha256": digest };
    const signed = await new AwsV4Signer({
      ...credentials,
      region,
      service: "s3",
      url: url.href,
      method,
      headers,
    }).sign();
    return Object.fromEntries(signed.headers);
  }
}
