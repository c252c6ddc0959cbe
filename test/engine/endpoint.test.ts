import { TerraformOutput } from "cdktf";
import { ModuleWorker, WorkerEndpoint, WorkerVersion } from "../../src";
import { succeeds } from "../support/programs";
import { editingAnswers } from "../support/proxy";
import { coreForms, failure, scenarios } from "../support/scenario";

const scenario = scenarios();

test("its outputs can be used in another resource, and a reassigned address needs no replacement", async () => {
  const { host, project } = await scenario();
  await project.deploy((stack) => {
    const { endpoint, bundle } = coreForms(stack, project);
    const worker = new ModuleWorker(stack, "Other");
    new WorkerVersion(stack, "Caller", {
      worker,
      bundle,
      handlers: ["fetch", "scheduled", "queue"],
      vars: { API: `${endpoint.url}v1` },
    });
    new TerraformOutput(stack, "hostname", { value: endpoint.hostname });
  });
  const { uid } = project.state().Endpoint;

  const hostname = await host.reassignAddress();
  expect(await project.changes()).toEqual(["update takoform_worker_version.Caller"]);
  await succeeds(project.apply());

  expect(project.state().Endpoint).toMatchObject({ uid, hostname, url: `https://${hostname}/` });
  expect(project.output("hostname")).toBe(hostname);
  expect(host.contents().map(({ spec }) => spec.vars?.API)).toContain(`https://${hostname}/v1`);
});

test("name, worker and space force a replacement, and new code makes no call on it", async () => {
  const { project, proxy } = await scenario();
  await project.deploy((stack) => coreForms(stack, project));
  const changesWith = (props) => (project.synth((stack) => coreForms(stack, project, props)), project.changes());
  const replaced = "delete+create takoform_worker_endpoint.Endpoint";

  expect(await changesWith({ Endpoint: { name: "other" } })).toEqual([replaced]);
  expect(await changesWith({ Worker: { name: "other" } })).toContain(replaced);
  expect(await changesWith({ Worker: { space: "other" }, Bundle: { space: "other" } })).toContain(replaced);

  proxy.requests.length = 0;
  await project.deploy((stack) => coreForms(stack, project, { Version: { vars: { A: 1 } } }));
  expect(proxy.mutations().filter((line) => line.includes("WorkerEndpoint"))).toEqual([]);
});

test.each([
  ["an upper-case hostname", { hostname: "API.example.com", url: "https://API.example.com/" }, "lower-case DNS name"],
  ["a final dot", { hostname: "api.example.com.", url: "https://api.example.com./" }, "no final dot"],
  ["a URL with a path", { hostname: "api.example.com", url: "https://api.example.com/app" }, "It must be https://"],
  ["no outputs", undefined, "the output hostname is missing"],
])("a Host that answers with %s gets an error", async (_, outputs, message) => {
  const { project, proxy } = await scenario();
  proxy.intercept = editingAnswers((json) => json.status?.outputs && (json.status.outputs = outputs));
  project.synth((stack) => coreForms(stack, project));

  expect(await failure(project.apply())).toMatch(
    new RegExp(`Cannot create WorkerEndpoint .* at test/Endpoint.*${message}`),
  );
  expect(project.state()).not.toHaveProperty("Endpoint");
});

test("a Host that cannot assign addresses leads to a custom domain", async () => {
  const { project } = await scenario({ assignsAddresses: false });
  project.synth((stack) => coreForms(stack, project));

  expect(await failure(project.apply())).toMatch(
    /at test\/Endpoint.*unsupported_capability \(HTTP 422, request \S+\).*WorkerCustomDomain/,
  );
});

test("what only the Host can see is refused with its code, and another stack's endpoint holds the deployment", async () => {
  const { project, newProject } = await scenario();
  await project.deploy((stack) => coreForms(stack, project));
  const other = newProject();
  other.synth(
    (stack) =>
      new WorkerEndpoint(stack, "Second", { worker: ModuleWorker.fromName(stack, "Api", "api"), name: "second" }),
  );
  expect(await failure(other.apply())).toMatch(/at test\/Second.*invalid_argument \(HTTP 400/);

  await succeeds(project.tf("state", "rm", "takoform_worker_endpoint.Endpoint"));
  expect(await failure(project.destroy())).toMatch(/Cannot delete WorkerDeployment.*dependency_in_use \(HTTP 409/);
  expect(Object.keys(project.state())).toEqual(expect.arrayContaining(["Worker", "Live"]));
});
