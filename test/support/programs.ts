import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";

export const ROOT = join(__dirname, "..", "..");

/** Where scripts/tools.sh installs the programs that the tests start. */
export const TOOLS = join(ROOT, ".tools", "test");

export const ENGINES = ["terraform", "tofu"];

/** The environment of a user who has those programs, and no Takoform or Terraform settings. */
export function cleanEnvironment(settings = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TAKOFORM_|TF_|AWS_|CDKTF_|NODE_OPTIONS$)/.test(name),
  );
  const PATH = [join(TOOLS, "bin"), join(ROOT, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  return { ...Object.fromEntries(inherited), PATH, CHECKPOINT_DISABLE: "1", NO_COLOR: "1", ...settings };
}

/**
 * Starts a program in its own process group. `done` gives its exit code and its output, where `text` has both streams
 * with Terraform's line wrapping undone.
 */
export function start(command, args, options) {
  const child = spawn(command, args, { detached: true, stdio: ["ignore", "pipe", "pipe"], ...options });
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (seen[stream] += text));
  const done = new Promise((resolve, reject) => {
    child
      .on("error", reject)
      .on("close", (code) => resolve({ code, ...seen, text: (seen.stdout + seen.stderr).replace(/\s+/g, " ") }));
  });
  return { child, seen, done, signal: (name) => process.kill(-child.pid, name) };
}

export function run(command, args, options) {
  return start(command, args, options).done;
}

/** Passes on the result of a program that succeeded, and fails the test with the output of one that did not. */
export async function succeeds(running) {
  const result = await running;
  if (result.code !== 0) throw new Error(`Exit code ${result.code}:\n${result.stdout}\n${result.stderr}`);
  return result;
}
