import { laneOf } from "../../../forms/lanes";
import type { RunningVersion } from "../../runtime-contract";
import { LocalFile, openFile } from "./backchannel-client";

type Assets = NonNullable<RunningVersion["assets"]>;

const INDEX = "index.html";
const MANIFEST_PATH = laneOf("v1beta1").artifacts.path.pattern;
const BAD_SEGMENT = /^\.{0,2}$|[/\\\p{Cc}]/u;

/** The asset that answers a request, if there is one. */
export async function serveAsset(assets: Assets, request: Request): Promise<Response | undefined> {
  if (assets.v2Routing && request.method !== "GET" && request.method !== "HEAD") return undefined;
  const file = findAsset(assets, new URL(request.url).pathname);
  if (!file) return undefined;
  const headers = { "content-type": file.mediaType, "content-length": String(file.size) };
  return new Response(request.method === "HEAD" ? null : (await openFile(file)).body, { headers });
}

function findAsset({ bundle, singlePage, v2Routing }: Assets, pathname: string): LocalFile | undefined {
  const at = (path: string) => bundle.files.find((file) => file.path === path);
  const fallback = () => (singlePage ? at(INDEX) : undefined);
  if (!v2Routing && pathname === "/") return fallback();
  const path = decodePath(v2Routing && pathname.endsWith("/") ? pathname + INDEX : pathname);
  // An invalid path never gets the fallback.
  if (path === undefined || !(v2Routing || MANIFEST_PATH.test(path))) return undefined;
  return at(path) ?? fallback();
}

function decodePath(pathname: string): string | undefined {
  try {
    const segments = pathname.split("/").slice(1).map(decodeURIComponent);
    return segments.some((segment) => BAD_SEGMENT.test(segment)) ? undefined : segments.join("/");
  } catch {
    return undefined;
  }
}
