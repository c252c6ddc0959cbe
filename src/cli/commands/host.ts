import { LIKE_TAKOSERVER } from "../../host";
import { Settings } from "../../host/settings";
import { localPath } from "../local/folder";
import { BehaviourFlags } from "../local/host-options";
import { serve } from "../local/serve";
import { stopSignal, untilAborted } from "../local/stop";
import { print, shellWord, tell } from "../output";

interface Flags extends BehaviourFlags {
  readonly port: number;
  readonly data?: string;
  readonly lane?: string;
  readonly json?: boolean;
}

export async function run({ port, data, lane, json, ...behaviour }: Flags): Promise<void> {
  const stopped = stopSignal();
  const dataDir = data ?? localPath("host");
  const host = await serve({ ...optionsOf(behaviour), port, dataDir, lanes: lane ? [lane] : undefined });
  const lines = Object.entries(host.env).map(([name, value]) => `${name}=${value}`);
  // The JSON is on one line, so that a program can parse it while the Host keeps running.
  print(json ? JSON.stringify({ env: host.env, caFile: host.caFile }) : lines.join("\n"));
  tell(`The local Host is at ${host.endpoint}, with its data in ${dataDir}. Ctrl-C stops it.`);
  tell(`To request a Worker's own URL: curl --proxy ${host.endpoint} --cacert ${shellWord(host.caFile)} URL`);
  await untilAborted(stopped);
  await host.close();
}

/** An option that is given wins over the preset. */
function optionsOf({ likeTakoserver, form, formVersions, ...rest }: BehaviourFlags): Partial<Settings> {
  const preset: Partial<Settings> = likeTakoserver ? LIKE_TAKOSERVER : {};
  return { ...preset, ...rest, extraForms: form, formVersions: { ...preset.formVersions, ...formVersions } };
}
