import { X509Certificate } from "node:crypto";
import { writeSync } from "node:fs";
import { resident } from "./resident";
import { serve, Tenure } from "./server";

/** How long to wait for Terraform to connect, in case it was killed first. */
const CONNECT_WITHIN = 60_000;

/** Serves the one start that made this process. */
function single(terraform: X509Certificate): Tenure {
  const abandoned = setTimeout(() => process.exit(1), CONNECT_WITHIN);
  return {
    admits(caller) {
      const expected = caller.raw.equals(terraform.raw);
      if (expected) clearTimeout(abandoned);
      return expected;
    },
    refreshFollows: () => false,
    release: () => process.exit(0),
  };
}

const [folder, terraformPid] = process.argv.slice(2);
const certificate = process.env.PLUGIN_CLIENT_CERT;
const tenure = folder
  ? resident(folder, Number(terraformPid))
  : certificate && single(new X509Certificate(certificate));
if (!certificate || !tenure) {
  writeSync(2, "This is a Terraform plugin. Terraform starts it, with mutual TLS: unset TF_DISABLE_PLUGIN_TLS.\n");
  process.exit(1);
}
// These reach the whole process group, and Terraform decides: it goes on under nohup, calls StopProvider, or hangs up.
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
void serve(tenure).then((handshake) => writeSync(1, handshake));
