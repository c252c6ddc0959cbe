import { relative, sep } from "node:path";
import { App, ITerraformDependable, Manifest, TerraformResource, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { beforeSynthesis } from "../core/synthesis";
import { literal } from "../core/text";
import { WorkerDeployment } from "../forms/worker-deployment";

export interface Hook {
  readonly command: string;
  readonly deployment: WorkerDeployment;
  readonly url?: string;
  readonly dependsOn: ITerraformDependable[];
}

/** Runs a command whenever a deployment changes. */
export function runAfterDeploy(
  scope: Construct,
  id: string,
  { command, deployment, url, dependsOn }: Hook,
): TerraformResource {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- stacks with no hook need not have this package
  const { provider, resource } = require("@cdktf/provider-null") as typeof import("@cdktf/provider-null");
  const stack = TerraformStack.of(scope);
  const hook = new resource.Resource(scope, id, {
    dependsOn,
    triggers: { uid: deployment.uid, generation: deployment.generation },
  });
  const stackFolder = [App.of(scope).outdir, Manifest.stacksFolder, stack.node.id].join(sep);
  // An override, since cdktf would rewrite the variable's name in a provisioner to snake case.
  hook.addOverride("provisioner", [
    {
      "local-exec": {
        command: literal(command),
        working_dir: literal(relative(stackFolder, "").split(sep).join("/")),
        environment: { TAKOFORM_URL: url ?? "" },
      },
    },
  ]);
  // The null provider is added at synth, since until then the user may still add their own.
  beforeSynthesis(stack, () => {
    const present = stack.allProviders().some((each) => each.terraformResourceType === "null" && !each.alias);
    if (!present) new provider.NullProvider(scope, "NullProvider");
  });
  return hook;
}
