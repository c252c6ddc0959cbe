import { Agent, IncomingMessage, OutgoingHttpHeaders, request as httpRequest, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";

/** Headers about one connection, and the one by which miniflare's sockets set `request.cf`. */
const NOT_FORWARDED = /^(connection|keep-alive|proxy-.*|te|upgrade|expect|transfer-encoding|mf-cf-blob)$/;

/** Lets go of an idle connection well before workerd does, so that no request meets one that is closing. */
const agent = new Agent({ keepAlive: true, timeout: 1000 });

/** Streams a request for `url` to workerd, and the answer back. */
export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
  ingress: Promise<URL>,
): Promise<void> {
  try {
    const answer = await send(request, response, url, await ingress);
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer)).flushHeaders();
    await pipeline(answer, response);
  } catch {
    if (response.headersSent) response.destroy();
    else response.writeHead(502).end("The local Host's runtime did not answer. Its log has the reason.\n");
  }
}

function send(request: IncomingMessage, response: ServerResponse, url: URL, ingress: URL): Promise<IncomingMessage> {
  const chunked = "transfer-encoding" in request.headers;
  const hasBody = chunked || Number(request.headers["content-length"]) > 0;
  return new Promise((resolve, reject) => {
    const upstream = httpRequest(ingress, {
      method: request.method,
      path: url.origin + url.pathname + url.search,
      headers: { ...endToEnd(request), host: url.host, ...(chunked && { "transfer-encoding": "chunked" }) },
      // workerd may close a connection on which a Worker left the body unread.
      agent: hasBody ? new Agent({ keepAlive: true }) : agent,
    });
    upstream.on("response", resolve).on("error", reject);
    response.once("close", () => {
      if (hasBody || !response.writableFinished) upstream.destroy();
      request.unpipe(upstream).resume();
    });
    if (hasBody) upstream.flushHeaders();
    request.pipe(upstream);
  });
}

function endToEnd(message: IncomingMessage): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !NOT_FORWARDED.test(name)));
}
