import { X509Certificate } from "node:crypto";
import { readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Tenure } from "./server";

/** How often to look whether Terraform has ended, in milliseconds. */
const LOOK_EVERY = 100;

/**
 * Serves the starts of one Terraform process one after another, and ends with it.
 *
 * Terraform waits for the process that it started, which is launch.sh. That claims this one by creating `caller` in a
 * private folder, with Terraform's certificate, and passes on our output until the line "released". The next handshake
 * then waits in the pipe for the next launcher.
 */
export function resident(folder: string, terraform: number): Tenure {
  process.on("exit", () => rmSync(folder, { recursive: true, force: true })).on("SIGHUP", () => process.exit(1));
  setInterval(() => succeeds(() => process.kill(terraform, 0)) || process.exit(0), LOOK_EVERY);
  return {
    admits: (caller) =>
      succeeds(() => new X509Certificate(readFileSync(join(folder, "caller"))).raw.equals(caller.raw)),
    release: (handshake) => writeSync(1, `released\n${handshake}`),
  };
}

function succeeds(test: () => boolean): boolean {
  try {
    return test();
  } catch {
    return false;
  }
}
