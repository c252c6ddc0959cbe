import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { RuntimeRefusal } from "../../../src/host/runtime-contract";
import { answering, eventually, useHost } from "./harness";

const host = useHost({ stallSeconds: 3 });

/** The pids and commands of the live processes, all of them or the children of one. */
function processes(parent) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, ppid, state]) => !state.startsWith("Z") && (!parent || Number(ppid) === parent))
    .map(([pid, , , command]) => ({ pid: Number(pid), command }));
}
const workerdOf = (parent) => processes(parent).find(({ command }) => command.endsWith("workerd")).pid;

test("an endless loop is stopped, and the other Workers serve again", async () => {
  await host.deploy("api", host.version(answering("alive")));
  await host.deploy("loop", host.version("export default { fetch() { for (;;); } };"));
  expect((await host.fetch("loop")).status).toBe(502);
  await eventually(async () => expect((await host.fetch("api")).text).toBe("alive"));
  await expect(host.runtime.inspect(host.artifact({ "index.js": "for (;;);" }))).rejects.toThrow(RuntimeRefusal);
  expect((await host.fetch("api")).text).toBe("alive");
});

test("workerd is started again if it dies", async () => {
  await host.deploy("api", host.version(answering("alive")));
  process.kill(workerdOf(process.pid), "SIGKILL");
  await eventually(async () => expect((await host.fetch("api")).text).toBe("alive"));
});

test("after kill -9 under load, workerd is gone and every acknowledged write is there", async () => {
  const bindings = {
    KV: ["EdgeKVNamespace", "kv"],
    B: ["ObjectBucket", "bucket"],
    DB: ["SQLiteDatabase", "db"],
    Q: ["AtLeastOnceQueue", "queue"],
  };
  const writer = (queue) => `export default {
    async fetch(request, env) {
      const id = crypto.randomUUID();
      await Promise.all([env.KV.put(id, id), env.B.put(id, id), env.DB.execute("INSERT INTO t VALUES (?)", [id]), env.Q.send(id)]);
      return new Response(id);
    },
    queue: ${queue} };`;
  const deploy = (queue) =>
    host.deploy("writer", host.version(writer(queue), { bindings, handlers: ["fetch", "queue"] }));
  const consumer = {
    worker: "writer",
    maxBatchSize: 10,
    maxBatchTimeoutSeconds: 0,
    maxConcurrency: 1,
    maxRetries: 0,
    retryDelaySeconds: 0,
  };
  await host.runtime.migrate("db", { path: "1.sql", digest: "d" }, "CREATE TABLE t (id)");
  // This consumer still holds its first batch when the kill comes.
  await deploy("() => new Promise((resolve) => setTimeout(resolve, 600000))");
  await host.apply({
    queues: [{ uid: "queue", name: "queue", messageRetentionSeconds: 600, deliveryDelaySeconds: 0, consumer }],
  });
  const planFile = join(host.folder, "plan.json");
  writeFileSync(planFile, JSON.stringify(host.plan));
  await deploy("({ messages }) => messages.forEach(({ body }) => console.log(new TextDecoder().decode(body)))");
  const authority = readFileSync(host.runtime.caFile, "utf8");
  await host.stop();

  const script = join(__dirname, "killable-host.ts");
  const child = spawn(process.execPath, ["--import", "tsx", script, join(host.folder, "data"), planFile], {
    env: { ...process.env, TMPDIR: host.folder },
  });
  const port = Number(await once(child.stdout, "data"));
  const workerd = workerdOf(child.pid);
  const acknowledged = [];
  const write = async () => {
    for (;;) {
      const { body } = await request(`http://127.0.0.1:${port}/`, { headers: { host: "writer.localhost" } });
      if (acknowledged.push(await body.text()) === 60) child.kill("SIGKILL");
    }
  };
  await Promise.allSettled([write(), write(), write(), write()]);
  await eventually(() => expect(processes().map(({ pid }) => pid)).not.toContain(workerd));

  await host.start();
  const probe = `const ids = ${JSON.stringify(acknowledged)};
    return [await Promise.all(ids.map(async (id) => text(await env.KV.get(id)))),
      await Promise.all(ids.map(async (id) => text((await env.B.get(id)).body))),
      (await env.DB.query("SELECT id FROM t")).rows.map(({ id }) => id)];`;
  const complete = expect.arrayContaining(acknowledged);
  expect(acknowledged.length).toBeGreaterThanOrEqual(60);
  expect(await host.run(probe, bindings)).toEqual([complete, complete, complete]);
  await eventually(() => expect(host.printed("writer")).toEqual(complete));
  expect(await host.runtime.appliedMigrations("db")).toEqual([{ path: "1.sql", digest: "d" }]);
  expect(readFileSync(host.runtime.caFile, "utf8")).toBe(authority);
});
