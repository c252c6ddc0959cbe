import { rmSync } from "node:fs";
import { join } from "node:path";
import { TerraformResource } from "cdktf";
import { ENGINES, succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { coreForms, failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const SHORT = { createTimeout: "700ms" };
const kinds = (host) =>
  host
    .contents()
    .map(({ kind }) => kind)
    .sort();

async function expectToConverge(host, project) {
  expect(project.read("test.tfstate")).not.toContain("tainted");
  await succeeds(project.apply());
  expect(host.contents()).toHaveLength(5);
  expect(await project.changes()).toEqual([]);
}

describe.each(ENGINES)("with %s", (engine) => {
  test.each([
    ["ModuleWorker", "Worker", ["ModuleWorker"]],
    ["WorkerBundle", "Bundle", ["ModuleWorker", "WorkerBundle"]],
    ["WorkerVersion", "Version", ["ModuleWorker", "WorkerBundle", "WorkerVersion"]],
  ])("a %s that the Host fails to finish stops the deploy, and is repaired", async (kind, id, made) => {
    const { host, project } = await scenario({ lanes: ["v2"] }, engine);
    host.failNextOperation(kind);
    project.synth((stack) => coreForms(stack, project));

    expect(await failure(project.apply())).toMatch(
      new RegExp(`Warning: ${kind} .* is not finished.*postcondition failed`),
    );
    expect(kinds(host)).toEqual(made);
    const { uid, failure_reason } = project.state()[id];
    expect(failure_reason).toEqual(expect.any(String));

    await expectToConverge(host, project);
    expect(project.state()[id]).toMatchObject({ uid, failure_reason: null });
  });

  test.each(["WorkerBundle", "WorkerVersion"])("the old code stays live while a new %s is unfinished", async (kind) => {
    const { host, project, proxy } = await scenario({ lanes: ["v2"] }, engine);
    await project.deploy((stack) => coreForms(stack, project));
    const before = host.contents().map(({ uid, spec }) => ({ uid, spec }));
    host.failNextOperation(kind);
    project.write({ "dist/index.js": workerSource("two") }).synth((stack) => coreForms(stack, project));
    proxy.requests.length = 0;

    await failure(project.apply());
    expect(host.contents().slice(0, 5)).toMatchObject(before);
    expect(proxy.requests.filter(({ method }) => method === "DELETE")).toEqual([]);
    await expectToConverge(host, project);
  });

  test.each([[[]], [["-target=takoform_module_worker.Worker"]]])(
    "a plan with %j from another folder fails too, and state has the Operation",
    async (flags) => {
      const { host, project } = await scenario({ operationDelayMs: Infinity }, engine);
      project.synth((stack) => coreForms(stack, project, { Worker: SHORT }));
      await succeeds(project.tf("plan", "-out=saved.tfplan", ...flags));
      rmSync(join(project.stackDir, ".terraform", "takoform"), { recursive: true });

      expect(await failure(project.tf("apply", "saved.tfplan"))).not.toContain("Apply complete");
      expect(project.state().Worker.pending_operation_id).toEqual(expect.any(String));

      await host.configure({ operationDelayMs: 0 });
      project.synth((stack) => coreForms(stack, project));
      await expectToConverge(host, project);
    },
  );

  test("a deploy that targets it alone fails too, and the next one resumes it", async () => {
    const { host, project } = await scenario({ operationDelayMs: Infinity }, engine);
    project.synth((stack) => coreForms(stack, project, { Worker: SHORT }));
    expect(await failure(project.apply("-target=takoform_module_worker.Worker"))).toContain("is still running");

    await host.configure({ operationDelayMs: 0 });
    const [{ uid }] = host.contents();
    project.synth((stack) => coreForms(stack, project));
    await expectToConverge(host, project);
    expect(project.state().Worker.uid).toBe(uid);
  });

  test.each(["bundle", "version"])("another provider's resource that depends on the %s waits", async (part) => {
    const { host, project } = await scenario({ lanes: ["v2"] }, engine);
    host.failNextOperation("WorkerBundle");
    project.synth((stack) => {
      const dependsOn = [coreForms(stack, project)[part]];
      new TerraformResource(stack, "Other", { terraformResourceType: "terraform_data", dependsOn });
    });

    await failure(project.apply());
    expect(Object.keys(project.state()).sort()).toEqual(["Bundle", "Worker"]);
  });
});
