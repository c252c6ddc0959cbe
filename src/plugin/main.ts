import { X509Certificate } from "node:crypto";
import { writeSync } from "node:fs";
import { Lifetime, serve } from "./server";
import { sharedProcess } from "./shared-process";

/** How long to wait for Terraform to connect, in case it was killed first. */
const CONNECT_WITHIN = 60_000;

/** Serves the one start that made this process. */
function singleStart(terraform: X509Certificate): Lifetime {
  const abandoned = setTimeout(() => process.exit(1), CONNECT_WITHIN);
  return {
    admits(caller) {
      const expected = caller.raw.equals(terraform.raw);
      if (expected) clearTimeout(abandoned);
      return expected;
    },
    release: () => process.exit(0),
  };
}

const [folder, terraformPid] = process.argv.slice(2);
const certificate = process.env.PLUGIN_CLIENT_CERT;
const lifetime = folder
  ? sharedProcess(folder, Number(terraformPid))
  : certificate && singleStart(new X509Certificate(certificate));
if (!certificate || !lifetime) {
  writeSync(2, "This is a Terraform plugin. Terraform starts it, with mutual TLS: unset TF_DISABLE_PLUGIN_TLS.\n");
  process.exit(1);
}
// These signals reach the whole process group, and Terraform decides what they mean: it goes on under nohup, calls StopProvider, or hangs up.
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
void serve(lifetime).then((handshake) => writeSync(1, handshake));
