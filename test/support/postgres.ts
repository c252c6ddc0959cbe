import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment, run, start, succeeds } from "./programs";
import { until } from "./until";

const NOBODY = 65534;

/** Starts a PostgreSQL server on loopback. It refuses to run as root, so root starts it as nobody. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "takoform-postgres-"));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: cleanEnvironment({ LC_ALL: "C" }) };
  await succeeds(run("initdb", ["-D", "data", "-U", "team", "--auth=trust", "--no-sync"], options));
  const port = await freePort();
  const server = start("postgres", ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"], options);
  await until(() => server.seen.stderr.includes("ready to accept connections"), "PostgreSQL to start");
  return {
    url: `postgres://team@127.0.0.1:${port}/postgres?sslmode=disable`,
    async close() {
      server.child.kill("SIGINT");
      await server.done;
      rmSync(folder, { recursive: true });
    },
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}
