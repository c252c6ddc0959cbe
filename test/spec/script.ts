import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { HostClient } from "../../src/client/host-client";
import { resolveSettings } from "../../src/client/settings";

const TIMING = { attempt: 5000, firstPause: 1, longestPause: 5, patience: 2000, firstContact: 2000 };

/** An answer that never comes: the connection drops once the request has arrived. */
export const LOST = { lost: true };

/**
 * A Host on loopback that knows no rules, and a client of it. It gives the answers that a test has scripted, each once,
 * to the request with exactly that method, path and query, and records what it was sent.
 */
export async function startScript(hostApi) {
  const answers = new Map();
  const requests = [];
  const unscripted = [];

  const server = createServer(async (incoming, response) => {
    const line = lineOf(incoming.method, incoming.url);
    const raw = await text(incoming);
    const { headers } = incoming;
    requests.push({ line, headers, raw, body: /json/.test(headers["content-type"]) ? JSON.parse(raw) : undefined });
    const answer = answers.get(line)?.shift();
    if (!answer) unscripted.push(line);
    if (answer === LOST) return response.destroy();
    const { status = 418, json, headers: extra } = answer ?? {};
    response.writeHead(status, { "content-type": "application/json", ...extra }).end(json && JSON.stringify(json));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const client = new HostClient(resolveSettings({ endpoint: origin, token: "credential", hostApi }, {}), TIMING);

  return {
    origin,
    client,
    call: { signal: client.signal },
    unscripted,
    /** Scripts the next answers to a request. Returns a function that lists what has come as that request. */
    on(method, target, ...replies) {
      const line = lineOf(method, target);
      answers.set(line, [...(answers.get(line) ?? []), ...replies]);
      return () => requests.filter((request) => request.line === line);
    },
    async close() {
      await client.stop();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export const ok = (json) => ({ status: 200, json });

/** The order of a query's keys means nothing, and neither does how it is escaped. */
function lineOf(method, target) {
  const [path, search] = target.split("?");
  const query = new URLSearchParams(search);
  query.sort();
  return `${method} ${path}?${query}`;
}
