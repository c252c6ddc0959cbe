import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeIfChanged } from "./files";
import { LAUNCHERS } from "./launcher";
import { Requirement, updatedLockFile } from "./lock-file";

const BUNDLE = join(__dirname, "..", "..", "lib", "plugin-bundle");

/** Puts the plugin where Terraform finds it with no registry. Nothing written names a path outside the folder. */
export function stagePlugin(folder: string, required: readonly Requirement[]): void {
  for (const file of readdirSync(BUNDLE)) {
    writeIfChanged(join(folder, "takoform", "plugin", file), readFileSync(join(BUNDLE, file)));
  }
  for (const [file, text] of Object.entries(LAUNCHERS)) {
    writeIfChanged(join(folder, file), text);
    chmodSync(join(folder, file), 0o755);
  }
  const lockFile = join(folder, ".terraform.lock.hcl");
  writeIfChanged(lockFile, updatedLockFile(existsSync(lockFile) ? readFileSync(lockFile, "utf8") : "", required));
}
