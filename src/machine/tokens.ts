import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";

// A token given as a prop reaches the plugin through the user's home folder, so that it is in nothing that synth writes.

function fileOf(id: string): string {
  return join(homedir(), ".cdktf-takoform", "tokens", basename(id));
}

export function saveToken(id: string, token: string): void {
  mkdirSync(dirname(fileOf(id)), { recursive: true, mode: 0o700 });
  writeFileSync(fileOf(id), token, { mode: 0o600 });
}

/** Nothing on any machine but the one that ran synth. */
export function savedToken(id: string): string | undefined {
  return existsSync(fileOf(id)) ? readFileSync(fileOf(id), "utf8") : undefined;
}
