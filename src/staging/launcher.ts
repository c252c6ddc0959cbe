import { createHash } from "node:crypto";
import { sha256 } from "../forms/json";

/** Nobody can register this name. State records it, so it never changes. */
export const PROVIDER_SOURCE = "cdktf-takoform.invalid/bundled/takoform";

/** The version of the launcher, not of the plugin. Lock files hash its bytes, so neither ever changes. */
export const PROVIDER_VERSION = "1.0.0";

const UNIX = { file: "terraform-provider-takoform", text: "#!/bin/sh\n. ./takoform/plugin/launch.sh\n" };
const WINDOWS = { file: "terraform-provider-takoform.cmd", text: "@call takoform\\plugin\\launch.cmd\r\n" };

/** By their path in the stack's folder, which Terraform takes for a mirror. */
export const LAUNCHERS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries({ linux: UNIX, darwin: UNIX, windows: WINDOWS }).flatMap(([os, { file, text }]) =>
    ["amd64", "arm64"].map((arch) => [
      `terraform.d/plugins/${PROVIDER_SOURCE}/${PROVIDER_VERSION}/${os}_${arch}/${file}`,
      text,
    ]),
  ),
);

/** Terraform's `h1:` hash of each launcher's folder. With both in the lock file, it holds on every platform. */
export const LAUNCHER_HASHES: readonly string[] = [UNIX, WINDOWS]
  .map(
    ({ file, text }) =>
      `h1:${createHash("sha256")
        .update(`${sha256(text)}  ${file}\n`)
        .digest("base64")}`,
  )
  .sort();
