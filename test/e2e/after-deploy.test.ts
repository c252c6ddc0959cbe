import { rmSync } from "node:fs";
import { ENGINES, succeeds } from "../support/programs";
import { Project, workerSource } from "../support/project";
import { startTarget } from "../support/target";

const main = (command) => `
const { App, TerraformOutput, TerraformStack } = require("cdktf");
const { Code, TakoformProvider, WorkerApp } = require("cdktf-takoform");
const app = new App();
const stack = new TerraformStack(app, "test");
new TakoformProvider(stack, "takoform");
const api = new WorkerApp(stack, "Api", { code: Code.fromEntry("worker.js"), afterDeploy: ${JSON.stringify(command)} });
new TerraformOutput(stack, "url", { value: api.url });
app.synth();
`;

let host, project;

afterEach(async () => {
  project.remove();
  await host.close();
});

test.each(ENGINES)(
  "afterDeploy runs under %s, beside a registry provider, whenever the deployment changes",
  async (engine) => {
    host = await startTarget();
    project = new Project(host.env, engine).install().withNullProvider();
    project.write({ "main.js": main(undefined), "worker.js": workerSource("one") });
    const { url } = await project.cdktfDeploy();
    expect(project.read("cdktf.out/stacks/test/cdk.tf.json")).not.toContain('"null"');

    project.write({ "main.js": main('echo "${TAKOFORM_URL} %{x}" >>runs.log && test ! -e fail') });
    await project.cdktfDeploy();
    await project.cdktfDeploy();
    expect(project.read("runs.log")).toBe(`${url} %{x}\n`);

    project.write({ "worker.js": workerSource("two"), fail: "" });
    expect((await project.cdktf("deploy", "--auto-approve")).code).toBe(1);
    rmSync(project.path("fail"));
    await project.cdktfDeploy();
    expect(project.read("runs.log")).toBe(`${url} %{x}\n`.repeat(3));
    await succeeds(project.cdktf("destroy", "--auto-approve"));
  },
  240_000,
);
