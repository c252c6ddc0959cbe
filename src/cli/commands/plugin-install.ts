import { statSync } from "node:fs";
import { resolve } from "node:path";
import { PROVIDER_SOURCE } from "../../staging/launcher";
import { stagePlugin } from "../../staging/plugin";
import { print } from "../output";

const GO_PROVIDER = "registry.terraform.io/tako0614/takoform";

export function run(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`There is no folder ${resolve(folder)}. Name the one that holds your .tf files.`);
  }
  stagePlugin(folder, []);
  print(`The plugin is staged in ${resolve(folder)}. Require it like this:

  terraform {
    required_providers {
      takoform = { source = "${PROVIDER_SOURCE}" }
    }
  }

If the Go provider wrote your state, hand that over:

  terraform state replace-provider ${GO_PROVIDER} ${PROVIDER_SOURCE}

Then run "terraform init".`);
}
