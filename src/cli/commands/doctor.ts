import { checkHost } from "../doctor/host";
import { checkMachine } from "../doctor/machine";
import { EXIT } from "../exit-codes";
import { json, print, table } from "../output";
import { HostFlags } from "../project/connect";

export async function run(flags: HostFlags & { json?: boolean }): Promise<void> {
  const checks = (await Promise.all([checkMachine(), checkHost(flags)])).flat();
  print(flags.json ? json({ checks }) : table(checks.map(({ status, name, message }) => [status, name, message])));
  if (checks.some(({ status }) => status === "failed")) process.exitCode = EXIT.problemFound;
}
