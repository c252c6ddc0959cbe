import { spawn, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

export interface Result {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export type ExecuteOptions = Pick<SpawnOptions, "cwd" | "env" | "shell" | "signal">;

/** Runs a program to its end. When `signal` aborts, the program and its children get one interrupt, as from Ctrl-C. */
export async function execute(command: string, args: string[], options: ExecuteOptions = {}): Promise<Result> {
  const { signal, ...rest } = options;
  signal?.throwIfAborted();
  // Give the child its own process group. In ours it would get the terminal's Ctrl-C as well as our interrupt, and a
  // second interrupt makes Terraform lose state.
  const detached = signal !== undefined && process.platform !== "win32";
  const child = spawn(command, args, { ...rest, detached, stdio: ["ignore", "pipe", "pipe"] });
  const interrupt = () => detached && child.pid && process.kill(-child.pid, "SIGINT");
  signal?.addEventListener("abort", interrupt);
  const exited = once(child, "exit").finally(() => signal?.removeEventListener("abort", interrupt));
  const [[code], stdout, stderr] = await Promise.all([exited, text(child.stdout), text(child.stderr)]);
  signal?.throwIfAborted();
  return { ok: code === 0, stdout, stderr: stripVTControlCharacters(stderr).trim() };
}
