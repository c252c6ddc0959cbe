import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** Packages with native programs inside. They stay out of ours, so that the wheel and the tarball stay small. */
export const PROJECT_MODULES = {
  esbuild: { range: "0.28", purpose: "Bundling a Worker" },
  miniflare: { range: "4.20260426.0", purpose: "The local Host" },
} as const;

/** Loads a package from the user's project, or else from beside this one. */
export function loadFromProject<T>(name: keyof typeof PROJECT_MODULES): T {
  const load = createRequire(join(process.cwd(), "package.json"));
  let file: string;
  try {
    file = load.resolve(name, { paths: [process.cwd(), __dirname] });
  } catch {
    const all = Object.entries(PROJECT_MODULES).map(([each, { range }]) => `${each}@${range}`);
    throw new Error(
      `${PROJECT_MODULES[name].purpose} needs ${name}. In your project's folder, run: npm install --save-dev ${all.join(" ")}`,
    );
  }
  // jsii runs Node with --preserve-symlinks, under which a linked package would not find its own dependencies.
  return load(realpathSync(file)) as T;
}
