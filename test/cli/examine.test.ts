import { chmodSync, mkdirSync } from "node:fs";
import { startHost } from "../../src/host";
import { ENGINES, succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { appSource, CliProject } from "./support";

let project, host;
beforeEach(async () => {
  project = new CliProject();
  host = await startHost({ port: 0, dataDir: project.path("host"), durable: false });
  Object.assign(project.env, host.env);
});
afterEach(async () => {
  await host.close();
  await project.close();
});

async function synth(body, provider = {}) {
  const backend = `new cdktf.LocalBackend(test, { path: "../../../test.tfstate" });`;
  const app = appSource(`const test = stack("test", ${JSON.stringify(provider)}); ${backend} ${body}`);
  await succeeds(project.write({ "main.js": app, "worker.js": workerSource("hi") }).takoform(["status"]));
}

async function asJson(args, settings) {
  const { code, stdout } = await project.takoform([...args, "--json"], settings);
  return { code, ...JSON.parse(stdout) };
}

describe.each(["v1beta1", "v2"])("on %s", (hostApi) => {
  test("status and inspect show what the provider block's Host has", async () => {
    project.install();
    delete project.env.TAKOFORM_ENDPOINT;
    const provider = { endpoint: host.endpoint, space: "prod", hostApi };
    await synth(`new t.WorkerApp(test, "Api", { name: "api", code: t.Code.fromEntry("worker.js") });`, provider);
    await succeeds(project.apply());
    const { url, name, uid } = Object.values(project.state()).find((each) => each.url);

    const status = await succeeds(project.takoform(["status"]));
    expect(status.text).toContain(`WorkerEndpoint ${name} yes`);
    expect(status.text).toContain(url);
    expect(status.text).toMatch(/WorkerDeployment .* 100% version-/);

    const { resources } = await asJson(["inspect", "WorkerEndpoint", name]);
    expect(resources).toMatchObject([{ lane: hostApi, space: "prod", uid, url, ready: true }]);
    const flags = ["--endpoint", host.endpoint, "--space", "prod"];
    const shown = await succeeds(project.takoform(["inspect", "WorkerEndpoint", name, ...flags]));
    expect(shown.stdout).toContain(resources[0].importId);
    expect(JSON.parse(resources[0].importId)).toMatchObject({ space: "prod", name });

    host.core.resources.remove(host.core.resources.get(uid));
    const after = await asJson(["status", "--skip-synth"]);
    expect(after.code).toBe(3);
    expect(after.stacks[0].resources.filter(({ ready }) => !ready)).toMatchObject([{ name, reason: "Missing" }]);
    expect((await project.takoform(["inspect", "WorkerEndpoint", name, ...flags])).code).toBe(3);
  });

  test("status shows a pending operation", async () => {
    project.install();
    await synth(`new t.ModuleWorker(test, "Worker", { name: "slow", createTimeout: "2s" });`, { hostApi });
    await host.configure({ operationDelayMs: Infinity });
    await project.apply();
    const { code, text } = await project.takoform(["status", "--skip-synth"]);
    expect(text).toContain(`operation ${project.state().Worker.pending_operation_id} is pending`);
    expect(code).toBe(3);
  });
});

describe("doctor", () => {
  async function complaints(settings, ...args) {
    const { code, checks } = await asJson(["doctor", ...args], settings);
    const bad = checks.filter(({ status }) => status !== "ok");
    expect(code).toBe(bad.some(({ status }) => status === "failed") ? 3 : 0);
    return Object.fromEntries(bad.map(({ name, message }) => [name, message]));
  }

  test("passes a sound set-up", async () => {
    const { text } = await succeeds(project.takoform(["doctor"]));
    expect(text).toMatch(
      /ok node .* ok engine Terraform .* ok token .* v2, v1, v1beta1, v1alpha3; a new stack takes v2.* ok forms/,
    );
  });

  test.each([
    ["endpoint", { TAKOFORM_ENDPOINT: "" }, "Set TAKOFORM_ENDPOINT"],
    ["token", { TAKOFORM_TOKEN: "wrong" }, "Set TAKOFORM_TOKEN"],
    ["token", { TAKOFORM_TOKEN: "wrong", TAKOFORM_HOST_API: "v2" }, "Set TAKOFORM_TOKEN"],
    ["artifacts", { TAKOFORM_HOST_API: "v2", TAKOFORM_ARTIFACT_STORE: "" }, "Set TAKOFORM_ARTIFACT_STORE"],
    ["artifacts", { TAKOFORM_HOST_API: "v2", TAKOFORM_ARTIFACT_STORE: "http://127.0.0.1:1/b" }, "Set both"],
    ["engine", { TERRAFORM_BINARY_NAME: "absent" }, "TERRAFORM_BINARY_NAME"],
  ])("names the repair of the %s under %j", async (name, settings, repair) => {
    expect(await complaints(settings)).toEqual({ [name]: expect.stringContaining(repair) });
  });

  test("names an old engine, missing Forms, and a Host that is down", async () => {
    project.write({ old: "#!/bin/sh\necho Terraform v1.4.7\n" });
    chmodSync(project.path("old"), 0o755);
    await host.configure({ unsupportedForms: ["ObjectBucket"] });
    expect(await complaints({ TERRAFORM_BINARY_NAME: project.path("old") })).toEqual({
      engine: expect.stringContaining("1.4.7 is too old"),
      forms: expect.stringContaining("lacks ObjectBucket"),
    });
    await host.close();
    expect(await complaints()).toEqual({ endpoint: expect.stringContaining(host.endpoint) });
  });

  test.each(ENGINES)("prints lines that repair a provider_installation block for %s", async (engine) => {
    mkdirSync(project.path("mirror"));
    const block = (more) =>
      `provider_installation {\n filesystem_mirror { path = ${JSON.stringify(project.path("mirror"))} }\n${more}\n}\n`;
    const settings = { TERRAFORM_BINARY_NAME: engine, TF_CLI_CONFIG_FILE: project.path("cli.tfrc") };
    project.write({ "cli.tfrc": block("") });
    const { plugin } = await complaints(settings);
    const [mirror, exclude] = plugin.match(/^ {2}.*/gm);

    project.write({ "cli.tfrc": block(`${mirror}\ndirect {\n${exclude}\n}`) });
    expect(await complaints(settings)).toEqual({});
  });
});
