import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { execute } from "../execute";
import { readJsonFile } from "../json-file";
import { withoutLibraryFrames } from "./app-errors";
import { manifestFile, readStacks, selectStacks, Stack } from "./stack";

const PROJECT_FILE = "cdktf.json";

/** What cdktf.json says of the project in the current folder. */
export interface Project {
  readonly app: string;
  readonly output: string;
  readonly context?: unknown;
}

export interface SynthFlags {
  readonly skipSynth?: boolean;
}

export function inProject(): boolean {
  return existsSync(PROJECT_FILE);
}

export function readProject(): Project {
  if (!inProject()) {
    throw new Error(`There is no ${PROJECT_FILE} here. Go to a project's folder, or make one with "takoform init".`);
  }
  const { app, output = "cdktf.out", context } = readJsonFile<Partial<Project> | null>(PROJECT_FILE) ?? {};
  if (typeof app !== "string" || !app) {
    throw new Error(`${PROJECT_FILE} has no "app". Set it to the command that runs your app.`);
  }
  return { app, output: resolve(output), context };
}

/** Runs the app as `cdktf synth` does. */
export async function synthesize(
  { app, output, context = {} }: Project,
  settings: NodeJS.ProcessEnv = {},
  signal?: AbortSignal,
): Promise<Stack[]> {
  mkdirSync(output, { recursive: true });
  const env = { ...process.env, ...settings, CDKTF_OUTDIR: output, CDKTF_CONTEXT_JSON: JSON.stringify(context) };
  const { ok, stdout, stderr } = await execute(app, [], { shell: true, env, signal });
  if (!ok) throw new Error(`The app (${app}) failed:\n${withoutLibraryFrames(`${stdout}\n${stderr}`)}`);
  if (!existsSync(manifestFile(output))) {
    throw new Error(`The app (${app}) wrote nothing to ${output}. Have it call app.synth(), and give App no outdir.`);
  }
  return readStacks(output);
}

/** Loads stacks from the project's usual output folder, since their backends' relative paths depend on that folder. */
export async function loadStacks(names: readonly string[], { skipSynth }: SynthFlags): Promise<readonly Stack[]> {
  const project = readProject();
  if (skipSynth && !existsSync(manifestFile(project.output))) {
    throw new Error(`Nothing is synthesised in ${project.output}. Leave out --skip-synth.`);
  }
  return selectStacks(skipSynth ? readStacks(project.output) : await synthesize(project), names);
}
