import { TerraformVariable } from "cdktf";
import { EdgeKVNamespace } from "../../src";
import { ENGINES, succeeds } from "../support/programs";
import { coreForms, failure, scenarios } from "../support/scenario";
import { until } from "../support/until";

// A refresh's reads go out while Terraform still validates the stack.

const scenario = scenarios();
const reads = (proxy) => proxy.requests.splice(0).filter(({ path }) => path.includes("/resources/"));

describe.each(ENGINES)("with %s", (engine) => {
  async function deployed() {
    const found = await scenario({}, engine);
    await found.project.deploy((stack) => coreForms(stack, found.project));
    found.proxy.requests.length = 0;
    return found;
  }

  /** The same stack, with a fault that keeps Terraform from planning. */
  const invalid = (project) => (stack) => {
    coreForms(stack, project);
    new EdgeKVNamespace(stack, "Bad").addOverride("create_timeout", "soon");
  };

  test("each resource is read before the plan begins, and a plan reads it no second time", async () => {
    const { project, proxy } = await deployed();
    // A deploy with nothing to do must not make the folder forget what it has seen.
    await succeeds(project.apply());
    expect(reads(proxy)).toHaveLength(5);

    project.synth(invalid(project));
    expect(await failure(project.tf("plan"))).toContain("create_timeout");
    await until(() => proxy.requests.length > 5, "discovery and the reads");
    expect(reads(proxy)).toHaveLength(5);
  });

  test.each([
    ["validate", ["validate"], {}],
    ["a plan with no refresh", ["plan", "-refresh=false"], {}],
    ["a plan whose environment turns the refresh off", ["plan"], { TF_CLI_ARGS_plan: "-refresh=false" }],
  ])("%s asks the Host nothing", async (_, args, env) => {
    const { project, proxy } = await deployed();
    Object.assign(project.env, env);
    project.synth(invalid(project));
    await failure(project.tf(...args));
    expect(proxy.requests).toEqual([]);
  });

  test("a saved plan is applied with no refresh", async () => {
    const { project, proxy } = await deployed();
    await succeeds(project.tf("plan", "-out=saved.tfplan"));
    proxy.requests.length = 0;
    await succeeds(project.tf("apply", "saved.tfplan"));
    expect(proxy.requests).toEqual([]);
  });

  test("what was destroyed is not read again", async () => {
    const { project, proxy } = await deployed();
    await succeeds(project.destroy());
    proxy.requests.length = 0;
    await succeeds(project.tf("plan"));
    expect(reads(proxy)).toEqual([]);
  });

  test.each(["text", "a variable"])(
    "the environment's Host is not asked if the provider names another in %s",
    async (way) => {
      const { host, project, proxy } = await deployed();
      project.env.TF_VAR_Origin = host.endpoint;
      project.synth((stack) => {
        const endpoint = way === "text" ? host.endpoint : new TerraformVariable(stack, "Origin", {}).stringValue;
        stack.node.findChild("takoform").addOverride("endpoint", endpoint);
        coreForms(stack, project);
      });
      await succeeds(project.tf("plan"));
      expect(proxy.requests).toEqual([]);
    },
  );
});
