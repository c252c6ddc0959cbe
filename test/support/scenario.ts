import * as takoform from "../../src";
import { startTestHost } from "./host";
import { Project, workerSource } from "./project";
import { startProxy } from "./proxy";

/**
 * Gives each test of a file its own Host, which runs no Worker, a proxy in front of it, and a project that deploys
 * through that proxy. They are closed after the test.
 */
export function scenarios() {
  const cleanups = [];
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });
  return async (hostOptions = {}, engine = "terraform") => {
    const host = await startTestHost(hostOptions);
    const proxy = await startProxy(host.endpoint);
    const settings = {
      ...host.env,
      // A test that names no lanes is on v1beta1, which a new stack would not choose.
      TAKOFORM_HOST_API: hostOptions.lanes ? undefined : "v1beta1",
      TAKOFORM_ENDPOINT: proxy.endpoint,
      TAKOFORM_ARTIFACT_STORE: `${proxy.endpoint}/store`,
    };
    const newProject = () => {
      const project = new Project(settings, engine).write({ "dist/index.js": workerSource("one") });
      cleanups.push(() => project.remove());
      return project;
    };
    cleanups.push(host.close, proxy.close);
    return { host, proxy, project: newProject(), newProject };
  };
}

/** The five core Forms, with the code in the project's dist folder. `props` adds to each construct's, by its id. */
export function coreForms(stack, project, props = {}) {
  const worker = new takoform.ModuleWorker(stack, "Worker", { name: "api", ...props.Worker });
  const bundle = new takoform.WorkerBundle(stack, "Bundle", {
    code: takoform.Code.fromDirectory(project.path("dist")),
    ...props.Bundle,
  });
  const version = new takoform.WorkerVersion(stack, "Version", {
    worker,
    bundle,
    handlers: ["fetch", "scheduled", "queue"],
    ...props.Version,
  });
  const deployment = new takoform.WorkerDeployment(stack, "Live", {
    worker,
    versions: [{ workerVersion: version, weight: 10000 }],
    ...props.Live,
  });
  const endpoint = new takoform.WorkerEndpoint(stack, "Endpoint", { worker, ...props.Endpoint });
  return { worker, bundle, version, deployment, endpoint };
}

/** The result of a command that must fail, as its text. */
export async function failure(running) {
  const { code, text } = await running;
  expect({ code, text }).toMatchObject({ code: 1 });
  return text;
}
