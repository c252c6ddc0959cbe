import { localPath } from "../local/folder";
import { serve } from "../local/serve";
import { stopSignal, untilAborted } from "../local/stop";
import { print, shellWord, tell } from "../output";

interface Flags {
  readonly port: number;
  readonly data?: string;
  readonly lane?: string;
  readonly json?: boolean;
}

export async function run({ port, data, lane, json }: Flags): Promise<void> {
  const stopped = stopSignal();
  const dataDir = data ?? localPath("host");
  const host = await serve({ port, dataDir, lanes: lane ? [lane] : undefined });
  const lines = Object.entries(host.env).map(([name, value]) => `${name}=${value}`);
  // The JSON is on one line, so that a program can parse it while the Host keeps running.
  print(json ? JSON.stringify({ env: host.env, caFile: host.caFile }) : lines.join("\n"));
  tell(`The local Host is at ${host.endpoint}, with its data in ${dataDir}. Ctrl-C stops it.`);
  tell(`To request a Worker's own URL: curl --proxy ${host.endpoint} --cacert ${shellWord(host.caFile)} URL`);
  await untilAborted(stopped);
  await host.close();
}
