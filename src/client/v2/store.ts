import { AwsV4Signer } from "aws4fetch";
import pLimit from "p-limit";
import { Artifact, contentDigest, hexOf, LocalArtifact, publishedManifest } from "../../forms/artifact";
import { sha256 } from "../../forms/json";
import { UPLOADS_AT_ONCE, concurrently } from "../concurrently";
import { ConnectionError } from "../errors";
import { Memo, untilAborted } from "../memo";
import { StoreCredentials, storeCredentials, StoreSettings } from "../settings";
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
      if (await this.send(new URL(url), { method: "HEAD" }, sha256(""), signal)) return;
      await this.send(new URL(url), { method: "PUT", body }, digest, signal);
    });
    return untilAborted(storing, signal);
  }

  /** Gives whether the store has the key once it has answered. */
  private send(url: URL, request: Omit<Request, "path">, digest: string, signal: AbortSignal): Promise<boolean> {
    const { method } = request;
    const transport = this.transportTo(url.origin);
    return transport.retrier.run(async () => {
      const signer = url.origin === this.hostOrigin ? undefined : signerFor(this.settings, url, method, digest);
      const headers = signer && Object.fromEntries((await signer.sign()).headers);
      const { status, bytes } = await transport.send({ ...request, path: url.pathname, headers }, signal);
      if ((method === "HEAD" ? [200] : [200, 201, 204]).includes(status)) return true;
      const retryable = status === 429 || status >= 500;
      // A refused HEAD has no body to say why, and S3 may answer 403 for a missing key. The PUT's answer tells more.
      if (method === "HEAD" && !retryable) return false;
      const { keyPrefix, credentials } = this.settings;
      const repair = signer
        ? `Check that the bucket exists, and that ${keyPrefix}_ACCESS_KEY_ID and ${keyPrefix}_SECRET_ACCESS_KEY may write to it. ` +
          `The request was signed for region ${signer.region}; TAKOFORM_ARTIFACT_REGION sets another.`
        : "Check the store's URL, and that the Host's token may write there.";
      const reason = reasonIn(bytes.toString(), credentials);
      throw new ConnectionError(
        `The artifact store answered ${method} ${url.href} with HTTP ${status}${reason}\n${repair}`,
        retryable,
      );
    }, signal);
  }
}

export function signerFor(settings: StoreSettings, url: URL, method: string, digest: string): AwsV4Signer {
  return new AwsV4Signer({
    ...storeCredentials(settings),
    region: settings.region,
    service: "s3",
    url: url.href,
    method,
    headers: { "x-amz-content-sha256": digest },
  });
}

/** The code and message of an S3 error, a page's title, or a plain answer whole. A store may quote a key in any of them. */
function reasonIn(body: string, credentials?: StoreCredentials): string {
  const element = (name: string) => new RegExp(`<${name}>([^<]*)</${name}>`).exec(body)?.[1];
  const code = element("Code");
  const message = body.trimStart().startsWith("<") ? (element("Message") ?? element("title")) : body.trim();
  const reason = (code ? ` (${code})` : "") + (message ? `: ${message}` : ".");
  const keys = Object.values({ ...credentials }).flatMap((key) => (key ? [key, encodeURIComponent(key)] : []));
  return keys.reduce((rest, key) => rest.replaceAll(key, "(hidden)"), reason).replace(/\s+/g, " ");
}
