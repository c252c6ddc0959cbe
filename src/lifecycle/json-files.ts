import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Nothing for a file that is missing, or that a power cut left empty. */
export function readJson<T>(file: string): T | undefined {
  try {
    const json = readFileSync(file, "utf8");
    return json ? (JSON.parse(json) as T) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Replaces a file whole or not at all. */
export function writeJson(folder: string, name: string, value: unknown): void {
  const draft = join(folder, `${name}.${process.pid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, join(folder, name));
}
