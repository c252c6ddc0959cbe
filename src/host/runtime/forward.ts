import { Agent, IncomingMessage, OutgoingHttpHeaders, request as httpRequest, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { BODY_HEADER } from "./commands";
import { WorkerdProcess } from "./workerd-process";

/** Hop-by-hop headers, and the header with which a client could set `request.cf` in miniflare. */
const NOT_FORWARDED = /^(connection|keep-alive|proxy-.*|te|upgrade|expect|transfer-encoding|mf-cf-blob)$/;

/** Closes an idle connection well before workerd would, so that no request is sent on a connection that is closing. */
const agent = new Agent({ keepAlive: true, timeout: 1000 });

/** Streams a request for `url` to workerd, and the answer back. */
export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
  workerd: Promise<WorkerdProcess>,
): Promise<void> {
  try {
    const answer = await send(request, response, url, await workerd);
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer)).flushHeaders();
    await pipeline(answer, response);
  } catch {
    if (response.headersSent) response.destroy();
    else response.writeHead(502).end("The local Host's runtime did not answer. Its log has the reason.\n");
  }
}

function send(request: IncomingMessage, response: ServerResponse, url: URL, { ingress, backchannel }: WorkerdProcess) {
  const headers: OutgoingHttpHeaders = { ...endToEnd(request), host: url.host };
  delete headers["content-length"];
  delete headers[BODY_HEADER];
  if (hasBody(request)) headers[BODY_HEADER] = backchannel.offerBody(request, response);
  const path = url.origin + url.pathname + url.search;
  return new Promise<IncomingMessage>((resolve, reject) => {
    const upstream = httpRequest(ingress, { method: request.method, path, headers, agent });
    upstream.on("response", resolve).on("error", reject).end();
    response.once("close", () => response.writableFinished || upstream.destroy());
  });
}

function hasBody({ method, headers }: IncomingMessage): boolean {
  return (
    method !== "GET" && method !== "HEAD" && ("transfer-encoding" in headers || Number(headers["content-length"]) > 0)
  );
}

function endToEnd(message: IncomingMessage): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !NOT_FORWARDED.test(name)));
}
