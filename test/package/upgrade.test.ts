import { appendFileSync, cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ENGINES, ROOT } from "../support/programs";
import { Project, workerSource } from "../support/project";
import { startLocalHost } from "../support/target";

const main = (nullVersion) => `
const { App, TerraformOutput, TerraformStack } = require("cdktf");
const { Code, TakoformProvider, WorkerApp } = require("cdktf-takoform");
const app = new App();
const stack = new TerraformStack(app, "test");
new TakoformProvider(stack, "takoform");
const api = new WorkerApp(stack, "Api", { code: Code.fromEntry("worker.js"), afterDeploy: "true" });
stack.addOverride("terraform.required_providers.null.version", "${nullVersion}");
new TerraformOutput(stack, "url", { value: api.url });
app.synth();
`;

let host, project;

afterEach(async () => {
  project.remove();
  await host.close();
});

/** Installs a release whose plugin has other bytes, and leaves a file behind when it runs. */
function upgradeLibrary() {
  const installed = project.path("node_modules", "cdktf-takoform");
  rmSync(installed);
  for (const part of ["package.json", "lib", "types"])
    cpSync(join(ROOT, part), join(installed, part), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(installed, "node_modules"));
  appendFileSync(join(installed, "lib/plugin-bundle/main.cjs"), '\nrequire("fs").writeFileSync("upgraded", "");\n');
}

function mirrorNullProviderAs(version) {
  for (const registry of ["registry.terraform.io", "registry.opentofu.org"]) {
    const folder = project.path("home/.terraform.d/plugins", registry, "hashicorp/null");
    cpSync(join(folder, "3.2.4"), join(folder, version), { recursive: true });
  }
}

test.each(ENGINES)(
  "with the old lock file, cdktf deploy on %s takes a new library and another provider version",
  async (engine) => {
    host = await startLocalHost();
    project = new Project(host.env, engine).install().withNullProvider();
    const locked = () =>
      /hashicorp\/null" \{\s*version\s*= "(.*)"/.exec(project.read("cdktf.out/stacks/test/.terraform.lock.hcl"))[1];
    const { url } = await project.write({ "main.js": main("~> 3.2"), "worker.js": workerSource("one") }).cdktfDeploy();

    mirrorNullProviderAs("3.3.0");
    upgradeLibrary();
    await project.write({ "worker.js": workerSource("two") }).cdktfDeploy();
    expect(existsSync(join(project.stackDir, "upgraded"))).toBe(true);
    expect((await host.fetch(url)).text).toBe("two");
    expect(locked()).toBe("3.2.4");

    expect(await project.write({ "main.js": main("3.3.0") }).cdktfDeploy()).toEqual({ url });
    expect(locked()).toBe("3.3.0");
  },
  240_000,
);
