import { Agent, createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * A loopback proxy in front of a Host on loopback. It records each request, and rewrites the Host's origin to its own
 * in discovery. Set `intercept` to change an exchange: it gets `{ method, path, headers, body, forward, response }`
 * and returns a `{ status, headers, body }` to send, or nothing once it has dealt with `response` itself. With `tls`, a
 * key and a certificate for localhost, it serves HTTPS.
 */
export async function startProxy(target, { delayMs = 0, tls = undefined } = {}) {
  const agent = new Agent({ keepAlive: true });
  const greeted = new WeakSet();

  const forward = ({ method, path, headers, body }) =>
    new Promise((resolve, reject) => {
      const outgoing = request(
        target + path,
        { method, headers: { ...headers, host: new URL(target).host }, agent },
        (reply) =>
          buffer(reply).then((bytes) => {
            const rewritten = path.startsWith("/.well-known/")
              ? bytes.toString().replaceAll(target, proxy.endpoint)
              : bytes;
            resolve({ status: reply.statusCode, headers: reply.headers, body: rewritten });
          }, reject),
      );
      outgoing.on("error", reject).end(body);
    });

  const handle = async (incoming, response) => {
    const exchange = {
      method: incoming.method,
      path: incoming.url,
      headers: incoming.headers,
      body: await buffer(incoming),
    };
    proxy.requests.push(exchange);
    // A new connection costs one more round trip.
    const trips = greeted.has(incoming.socket) ? 1 : 2;
    greeted.add(incoming.socket);
    if (delayMs) await sleep(delayMs * trips);
    const reply = await proxy.intercept({
      ...exchange,
      response,
      forward: (changes) => forward({ ...exchange, ...changes }),
    });
    if (!reply) return;
    const kept = Object.entries(reply.headers ?? {}).filter(
      ([name]) => !/^(content-length|transfer-encoding|connection|keep-alive)$/.test(name),
    );
    response.writeHead(reply.status, Object.fromEntries(kept)).end(reply.body);
  };

  const server = (tls ? createSecureServer : createServer)({ keepAliveTimeout: 60_000, ...tls }, (incoming, response) =>
    handle(incoming, response).catch(() => response.destroy()),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const proxy = {
    endpoint: `${tls ? "https://localhost" : "http://127.0.0.1"}:${server.address().port}`,
    requests: [],
    intercept: (exchange) => exchange.forward(),
    /** The requests that change a resource, as "METHOD path". */
    mutations: () =>
      proxy.requests
        .filter(({ method, path }) => method !== "GET" && /\/resources(?!\/prepare)/.test(path))
        .map(({ method, path }) => `${method} ${path.split("?")[0]}`),
    /** Cuts the connections from clients. */
    hangUp: () => server.closeAllConnections(),
    /** Cuts the connections to the Host, as after it has restarted. */
    reconnect: () => agent.destroy(),
    close() {
      proxy.hangUp();
      proxy.reconnect();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}

/** An `intercept` that edits every JSON answer in place. */
export function editingAnswers(edit) {
  return async (exchange) => {
    const reply = await exchange.forward();
    if (!/json/.test(reply.headers["content-type"] ?? "") || reply.body.length === 0) return reply;
    const json = JSON.parse(reply.body.toString());
    edit(json, exchange);
    return { ...reply, body: JSON.stringify(json) };
  };
}

/** The settings that send all of a deploy on one lane through a proxy, uploads to the Host's own store included. */
export function throughProxy({ env }, proxy, lane) {
  const store = env.TAKOFORM_ARTIFACT_STORE;
  return {
    ...env,
    TAKOFORM_ENDPOINT: proxy.endpoint,
    TAKOFORM_HOST_API: lane,
    TAKOFORM_ARTIFACT_STORE: store?.replace(env.TAKOFORM_ENDPOINT, proxy.endpoint),
    TAKOFORM_ARTIFACT_PUBLIC_URL: store,
  };
}
