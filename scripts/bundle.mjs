// Builds what jsii does not: the single-file Terraform plugin, and the code that the local Host runs inside workerd.
// With --transpile it also writes the rest of lib/, unchecked, for a quick edit-and-test loop.
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const sources = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"))
  .map((file) => `src/${file}`);
const intoLib = { outdir: "lib", outbase: "src", logLevel: "warning" };

if (process.argv.includes("--transpile")) {
  await build({ ...intoLib, entryPoints: sources, platform: "node", format: "cjs", target: "node20" });
}

await build({
  ...intoLib,
  entryPoints: sources.filter((file) => file.endsWith(".workerd.ts")),
  outExtension: { ".js": ".mjs" },
  bundle: true,
  format: "esm",
  external: ["cloudflare:*", "takoform:*"],
});
