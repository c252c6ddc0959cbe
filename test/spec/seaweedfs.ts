import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import { cleanEnvironment, start } from "../support/programs";

const LISTENERS = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
const STARTS_WITHIN = 90_000;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  await Promise.all(servers.map((server) => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

/** An S3 bucket on loopback that anyone may read, and only the holder of `env`'s keys may write or list. */
export async function startBucket() {
  const dir = mkdtempSync(join(tmpdir(), "takoform-weed-"));
  const [accessKeyId, secretAccessKey] = ["publisher", "publisher-secret"];
  const identities = [
    { name: "publisher", credentials: [{ accessKey: accessKeyId, secretKey: secretAccessKey }], actions: ["Admin"] },
    { name: "anonymous", actions: ["Read"] },
  ];
  writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities }));
  const ports = await freePorts(LISTENERS.length);
  const flags = {
    ...Object.fromEntries(LISTENERS.map((flag, index) => [flag, ports[index]])),
    ...{ dir, ip: "127.0.0.1", "ip.bind": "127.0.0.1", "s3.ip.bind": "127.0.0.1", "master.telemetry": false },
    ...{ s3: true, "s3.config": "s3.json", "s3.iam": false, "s3.port.iceberg": 0 },
    ...{ "filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock" },
    ...{ "master.volumeSizeLimitMB": 1024, "volume.max": 32, "volume.minFreeSpace": 0 },
  };
  const args = [`-logdir=${dir}`, "server", ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
  const weed = start("weed", args, { cwd: dir, env: cleanEnvironment({ HOME: dir }) });
  let exited = false;
  const done = weed.done.catch((error) => (weed.seen.stderr += error.message)).then(() => (exited = true));

  const url = `http://127.0.0.1:${flags["s3.port"]}/artifacts`;
  const s3 = new AwsClient({ accessKeyId, secretAccessKey, service: "s3", retries: 0 });
  const send = async (method, path, body) => {
    const response = await s3.fetch(url + path, { method, body });
    return { ok: response.ok, text: await response.text() };
  };
  const close = async () => {
    if (!exited) weed.signal("SIGKILL");
    await done;
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  };

  // It takes buckets before it has a volume to keep their objects on.
  const isWritable = async () => (await send("PUT", "")) && (await send("PUT", "/probe", "probe")).ok;
  for (const deadline = Date.now() + STARTS_WITHIN; !(await isWritable().catch(() => false)); await sleep(200)) {
    if (!exited && Date.now() < deadline) continue;
    await close();
    throw new Error(`seaweedfs did not start:\n${weed.seen.stderr.slice(-2000)}`);
  }

  return {
    url,
    env: { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey },
    put: (key, body) => send("PUT", `/${key}`, body),
    /** The keys under a prefix, without it. */
    async keys(prefix) {
      const { text } = await send("GET", `?list-type=2&prefix=${prefix}/`);
      return Array.from(text.matchAll(/<Key>(.*?)<\/Key>/g), ([, key]) => key.slice(prefix.length + 1));
    },
    close,
  };
}
