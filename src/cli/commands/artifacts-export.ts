import { readFileSync } from "node:fs";
import { join } from "node:path";
import { baseUrlOf } from "../../client/settings";
import { heldLayout } from "../../client/v2/store";
import { artifactProblems, contentDigest, LocalArtifact } from "../../forms/artifact";
import { laneOf } from "../../forms/lanes";
import { refuseAny } from "../../forms/validate";
import { stagedArtifacts } from "../../staging/artifacts";
import { writeIfChanged } from "../../staging/files";
import { json, print, table, tell } from "../output";
import { loadStacks, SynthFlags } from "../project/app";

interface Flags extends SynthFlags {
  readonly baseUrl: string;
  readonly out: string;
  readonly json?: boolean;
}

export async function run(names: string[], flags: Flags): Promise<void> {
  const baseUrl = publicUrlOf(flags.baseUrl);
  const staged = (await loadStacks(names, flags)).flatMap(({ folder }) => stagedArtifacts(folder));
  const distinct = [...new Map(staged.map((artifact) => [contentDigest(artifact), artifact])).values()];
  if (distinct.length === 0) throw new Error("The stacks have no code, assets or migrations of their own to export.");
  refuseAny(distinct.flatMap((artifact) => artifactProblems(artifact, laneOf("v2"))));

  const artifacts = distinct.map((artifact) => write(artifact, baseUrl, flags.out));
  const rows = artifacts.map(({ kind, url, sha256 }) => [kind, url, sha256]);
  print(flags.json ? json({ baseUrl, artifacts }) : table([["KIND", "URL", "SHA256"], ...rows]));
  tell(
    `\nServe ${flags.out} at ${baseUrl}/, or have the Host's operator seed it. Anyone who can reach it can read it.\n` +
      `Then TAKOFORM_ARTIFACT_PUBLIC_URL=${baseUrl} alone, with no TAKOFORM_ARTIFACT_STORE, deploys it.`,
  );
}

function publicUrlOf(text: string): string {
  if (!text) throw new Error("--base-url is empty. Write it as https://files.example/artifacts.");
  return baseUrlOf("The artifacts' public URL", text);
}

function write(artifact: LocalArtifact, baseUrl: string, out: string): { kind: string; url: string; sha256: string } {
  const { folder, manifest, url, sha256 } = heldLayout(artifact, baseUrl);
  for (const { path, source } of artifact.files) writeIfChanged(join(out, folder, "files", path), readFileSync(source));
  writeIfChanged(join(out, folder, "manifest.json"), manifest);
  return { kind: artifact.kind, url, sha256 };
}
