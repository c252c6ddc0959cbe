import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { serialize } from "node:v8";
import { LoadedArtifact } from "../../staging/artifacts";
import { Inspection, LOADS_WITHIN } from "./sandbox";

/** The path goes through the package's root, so that it also works from src/. */
const PROGRAM = join(__dirname, "../../../lib/constructs/files/inspect-modules.js");
const BY_DIGEST = new Map<string, Inspection>();

/** Loads ready-made modules to see their default export. Throws if they load and no Host would take that export. */
export function inspectPrebuilt(artifact: LoadedArtifact): Inspection {
  const inspection = BY_DIGEST.get(artifact.digest) ?? load(artifact);
  BY_DIGEST.set(artifact.digest, inspection);
  if (inspection.failure !== undefined || inspection.plain) return inspection;
  throw new Error(
    `The default export of ${artifact.mainModule} must be a plain object, and not a class or an instance of one. ` +
      "Write: export default { fetch(...args) { return app.fetch(...args); } }. Or use Code.fromEntry, which adds that.",
  );
}

function load(artifact: LoadedArtifact): Inspection {
  const { stdout } = spawnSync(process.execPath, ["--experimental-vm-modules", PROGRAM], {
    input: serialize(artifact),
    env: { ...process.env, NODE_OPTIONS: "" },
    encoding: "utf8",
    timeout: LOADS_WITHIN,
  });
  return stdout ? (JSON.parse(stdout) as Inspection) : { failure: "it does not finish loading" };
}
