import { join } from "node:path";
import { ENGINES, TOOLS } from "../support/programs";
import { workerSource } from "../support/project";
import { INSTALL_MS, UserProject } from "./user";

const MAIN = `const { App, TerraformOutput, TerraformStack } = require("cdktn");
const { Code, TakoformProvider, WorkerApp } = require("cdktf-takoform");
const app = new App();
const stack = new TerraformStack(app, process.env.TERRAFORM_BINARY_NAME);
new TakoformProvider(stack, "takoform");
const api = new WorkerApp(stack, "Api", { code: Code.fromEntry("worker.js"), afterDeploy: "echo $TAKOFORM_URL >hook" });
new TerraformOutput(stack, "url", { value: api.url });
app.synth();
`;

export function cdktnSuite(built) {
  let project;

  beforeAll(async () => {
    const manifest = {
      dependencies: {
        cdktn: "0.24.0",
        cdktf: "npm:cdktn@0.24.0",
        "cdktf-takoform": `file:${built.tarball}`,
        constructs: "~10.7.0",
      },
      devDependencies: { "cdktn-cli": "0.24.0", esbuild: "0.28" },
      overrides: { cdktf: "$cdktf" },
    };
    project = new UserProject(built.host.env).putOnPath(join(TOOLS, "..", "node22", "bin")).write({
      "package.json": JSON.stringify(manifest),
      "cdktf.json": JSON.stringify({ language: "typescript", app: "node main.js", sendCrashReports: "false" }),
      "main.js": MAIN,
    });
    await project.does("npm", "install");
    project.withNullProvider();
  }, INSTALL_MS);

  afterAll(() => project.close());

  test.each(ENGINES)("its CLI deploys, changes and destroys a Worker with %s", async (engine) => {
    project.env.TERRAFORM_BINARY_NAME = engine;
    for (const answer of ["one", "two"]) {
      project.write({ "worker.js": workerSource(answer) });
      await project.does("cdktn", "deploy", "--auto-approve");
      expect((await built.host.fetch(project.read("hook").trim())).text).toBe(answer);
    }
    await project.does("cdktn", "destroy", "--auto-approve");
    expect(JSON.parse(project.read(`terraform.${engine}.tfstate`)).resources).toEqual([]);
  });
}
