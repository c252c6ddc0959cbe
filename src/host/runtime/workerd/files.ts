import { env } from "cloudflare:workers";
import type { LocalArtifact } from "../../../forms/artifact";

export type LocalFile = LocalArtifact["files"][number];

export async function openFile({ path, source }: LocalFile): Promise<Response> {
  const headers = { authorization: env.SECRET, source: encodeURIComponent(source) };
  const response = await env.FILES.fetch("http://files/", { headers });
  if (!response.ok) throw new Error(`The bytes of ${path} are missing from ${source}.`);
  return response;
}
