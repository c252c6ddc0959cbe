import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { Engine } from "../engine";
import { ExecuteOptions } from "../execute";

/** A line of `apply -json`. */
interface Message {
  readonly diagnostic?: { readonly summary: string; readonly detail: string };
}

const ADVICE =
  "If dev's own data is in the way, as after an edit to a migration or the removal of a database, run \"takoform dev " +
  '--reset".';

/** Applies a stack. On failure, the error has Terraform's diagnostics but not its progress output. */
export async function apply(engine: Engine, refresh: boolean, options: ExecuteOptions): Promise<void> {
  const files = variableFiles().map((file) => `-var-file=${file}`);
  const args = ["apply", "-auto-approve", "-input=false", "-json", `-refresh=${refresh}`, ...files];
  const { ok, stdout, stderr } = await engine.run(args, options);
  if (ok) return;
  const problems = stdout
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .flatMap((line) => (JSON.parse(line) as Message).diagnostic ?? [])
    .map(({ summary, detail }) => `${summary}\n${detail}`.trim());
  throw new Error([...new Set(problems), stderr, ADVICE].filter(Boolean).join("\n\n"));
}

/** The .tfvars files that `cdktf deploy` reads from the project's folder. */
export function variableFiles(): string[] {
  const files = readdirSync(".").sort();
  const chosen = [/^terraform\.tfvars$/, /\.auto\.tfvars$/].flatMap((name) => files.filter((file) => name.test(file)));
  return chosen.map((file) => resolve(file));
}
