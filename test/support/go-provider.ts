import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

export const GO_SOURCE = "registry.terraform.io/tako0614/takoform";

/** Puts the Go provider 2.1.1 where `terraform init` in a folder finds it without a registry. */
export function installGoProvider(binary, folder) {
  const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
  const mirror = join(folder, "terraform.d", "plugins", GO_SOURCE, "2.1.1", platform);
  mkdirSync(mirror, { recursive: true });
  copyFileSync(binary, join(mirror, "terraform-provider-takoform_v2.1.1"));
}
