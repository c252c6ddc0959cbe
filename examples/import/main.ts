// Takes over the endpoint of examples/hello, URL and all, pinned to its exact Form. Deploy that example first, and then
// have it let go: terraform -chdir=../hello/cdktf.out/stacks/hello state rm takoform_worker_endpoint.Endpoint
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { HostApi, ImportId, ModuleWorker, TakoformProvider, WorkerEndpoint } from "cdktf-takoform";

const app = new App();
const stack = new TerraformStack(app, "import");
new TakoformProvider(stack, "takoform");

const worker = ModuleWorker.fromName(stack, "Worker", "hello");
const endpoint = new WorkerEndpoint(stack, "Endpoint", { worker });
// "takoform inspect WorkerEndpoint hello-endpoint" prints the id for whichever lane it is on.
endpoint.importFrom(ImportId.onLane(HostApi.V2, "WorkerEndpoint", { name: "hello-endpoint" }));

new TerraformOutput(stack, "url", { value: endpoint.url });
app.synth();
