// A Worker from the five core Forms, one construct each. WorkerApp makes the same five from one prop.
import { App, TerraformOutput, TerraformStack } from "cdktf";
import {
  Code,
  Handler,
  ModuleWorker,
  TakoformProvider,
  WorkerBundle,
  WorkerDeployment,
  WorkerEndpoint,
  WorkerVersion,
} from "cdktf-takoform";

const app = new App();
const stack = new TerraformStack(app, "hello");
new TakoformProvider(stack, "takoform");

const worker = new ModuleWorker(stack, "Worker", { name: "hello" });
const bundle = new WorkerBundle(stack, "Bundle", { code: Code.fromDirectory("worker", "index.js") });
const version = new WorkerVersion(stack, "Version", {
  worker,
  bundle,
  handlers: [Handler.FETCH],
  vars: { PLACE: "Takoform" },
});
new WorkerDeployment(stack, "Live", { worker, versions: [{ workerVersion: version, weight: 10000 }] });
const endpoint = new WorkerEndpoint(stack, "Endpoint", { worker });

new TerraformOutput(stack, "url", { value: endpoint.url });
app.synth();
