import { once } from "node:events";
import { createServer, request } from "node:http";
import { Backchannel } from "../../../src/host/runtime/backchannel";
import { WorkerdProcess } from "../../../src/host/runtime/workerd-process";
import { answering, useHost } from "./harness";

const host = useHost();
const stores = (owner) => ({
  KV: ["EdgeKVNamespace", `${owner}-kv`],
  B: ["ObjectBucket", `${owner}-bucket`],
  DB: ["SQLiteDatabase", `${owner}-db`],
});
/** Only a version that an earlier release accepted can import the modules of workerd. */
const LENIENT = { lenient: true };
const WRITE = `await env.KV.put("k", "v"); await env.B.put("k", "v");`;
const READ = `return [(await env.KV.list()).keys.length, (await env.B.list()).objects.length,
  await outcome(() => env.DB.query("SELECT * FROM t"))]`;

test("each resource has its own data, and erasing one leaves the others", async () => {
  for (const owner of ["a", "b"]) {
    await host.runtime.migrate(`${owner}-db`, { path: "1.sql", digest: "d" }, "CREATE TABLE t (v)");
    await host.run(WRITE, stores(owner));
  }
  expect(await host.run(READ, stores("c"))).toEqual([0, 0, "sql_error"]);
  for (const [, uid] of Object.values(stores("a"))) await host.runtime.erase(uid);
  expect(await host.run(READ, stores("a"))).toEqual([0, 0, "sql_error"]);
  expect(await host.runtime.appliedMigrations("a-db")).toEqual([]);
  expect(await host.run(READ, stores("b"))).toEqual([1, 1, "ok"]);
});

test("a Worker cannot connect to a loopback port", async () => {
  const connected = jest.fn();
  const server = createServer((_, response) => response.end()).on("connection", connected);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const addresses = [host.port, server.address().port].flatMap((port) => [`127.0.0.1:${port}`, `localhost:${port}`]);
  const probe = `
    const { connect } = await import("cloudflare:sockets");
    return Promise.all(${JSON.stringify(addresses)}.flatMap((address) =>
      [outcome(() => fetch("http://" + address)), outcome(() => connect(address).opened)]));`;
  const results = await host.run(probe, {}, {}, LENIENT).finally(() => server.close());
  expect(results).not.toContain("ok");
  expect(connected).not.toHaveBeenCalled();
});

test("imports give a Worker nothing of the Host's", async () => {
  const probe = `
    const { env: imported, exports } = await import("cloudflare:workers");
    return [Object.keys(imported), Object.keys(exports).filter((name) => name !== "default"), typeof process,
      await outcome(() => import("node:fs")), await outcome(() => caches.default.put("https://a/", new Response("")))];`;
  expect(await host.run(probe, stores("a"), {}, LENIENT)).toEqual([[], [], "undefined", "Error", "Error"]);
});

test("the proxy tunnels to routed hostnames only", async () => {
  await host.deploy("api", host.version(answering("")));
  const statusOf = async (path) => {
    const [response, socket] = await once(
      request({ host: "127.0.0.1", port: host.port, method: "CONNECT", path }).end(),
      "connect",
    );
    socket.destroy();
    return response.statusCode;
  };
  const targets = [
    "api.localhost:443",
    "unrouted.localhost:443",
    `api.localhost:${host.port}`,
    `127.0.0.1:${host.port}`,
  ];
  expect(await Promise.all(targets.map(statusOf))).toEqual([200, 403, 403, 403]);
});

test("a custom domain cannot capture requests for the Host's API", async () => {
  await host.deploy("api", host.version(answering("captured")));
  await host.apply({ routes: [...host.plan.routes, { hostname: "127.0.0.1", worker: "api" }] });
  expect(await (await fetch(`http://127.0.0.1:${host.port}/`)).text()).toBe("control plane");
});

test("commands and files need the secret", async () => {
  const workerd = await WorkerdProcess.start({ dataDir: `${host.folder}/other`, log() {} });
  const control = await workerd.instance.unsafeGetDirectURL(undefined, "Control");
  const backchannel = new Backchannel();
  const server = createServer((req, res) => backchannel.serve(req, res));
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    expect((await fetch(`${control}tick`, { method: "POST", body: "[]" })).status).toBe(401);
    const file = encodeURIComponent(host.runtime.caFile);
    expect((await fetch(`http://127.0.0.1:${server.address().port}/file/${file}`)).status).toBe(401);
  } finally {
    server.close().closeAllConnections();
    await workerd.stop();
  }
});
