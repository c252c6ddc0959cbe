import { Code, EdgeKVNamespace, WorkerApp } from "../../src";
import { succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const count = (host, kind) => host.contents().filter((each) => each.kind === kind).length;

describe.each(["conflict", "pending"])("on a Host that answers a draining version's delete with %s", (drainAnswer) => {
  async function deployed() {
    const made = await scenario({ lanes: ["v2"], drainSeconds: 900, drainAnswer });
    const app =
      (project, answer, { store = true, bound = true, ...props } = {}) =>
      (stack) => {
        const KV = store && new EdgeKVNamespace(stack, "Kv", { deletionProtection: false, ...props });
        const code = Code.fromDirectory(project.write({ "dist/index.js": workerSource(answer) }).path("dist"));
        new WorkerApp(stack, "Api", { code, bindings: bound ? { KV } : {}, ...props });
      };
    await made.project.deploy(app(made.project, "one"));
    return { ...made, app };
  }

  test("a deploy ends while old code drains, and a later one from another checkout deletes it", async () => {
    const { host, project, newProject, app } = await deployed();
    for (const answer of ["two", "one"]) await project.deploy(app(project, answer));
    expect([count(host, "WorkerVersion"), count(host, "WorkerBundle")]).toEqual([3, 3]);

    await host.endDrains();
    const other = newProject().write({ "test.tfstate": project.read("test.tfstate") });
    const { generation } = host.contents().find(({ kind }) => kind === "WorkerDeployment");
    await other.deploy(app(other, "one"));
    expect(host.contents()).toHaveLength(6);
    expect(host.contents().find(({ kind }) => kind === "WorkerDeployment").generation).toBe(generation);
    expect(await other.changes()).toEqual([]);
  });

  test.each([true, false])(
    "the removal of a store waits for the version that binds it, and says so (unbound first: %s)",
    async (first) => {
      const { host, project, proxy, app } = await deployed();
      const short = { deleteTimeout: "2s" };
      await project.deploy(app(project, first ? "two" : "one", { ...short, bound: !first }));
      project.synth(app(project, "two", { ...short, bound: false, store: false }));
      const text = await failure(project.apply());
      expect(text).toMatch(/Warning: A delete may wait for old code/);
      expect(text).toMatch(
        /Cannot delete EdgeKVNamespace.*retired WorkerVersion "version-\S+ which the Host may keep for 15 minutes/,
      );

      // The drain ends once the store's delete has been refused.
      proxy.intercept = async ({ method, path, forward }) => {
        const reply = await forward();
        if (method === "DELETE" && path.endsWith(project.state().Kv.uid)) setTimeout(() => host.endDrains(), 300);
        return reply;
      };
      await succeeds(project.apply());
      expect([host.contents().length, await project.changes()]).toEqual([5, []]);
    },
  );

  test("a destroy deletes what is still draining", async () => {
    const { host, project, app } = await deployed();
    await project.deploy(app(project, "two"));
    await succeeds(project.destroy());
    expect(host.contents()).toEqual([]);
  });
});

test("a version that is stuck in its create does not hold back the next one", async () => {
  const { host, project } = await scenario({ lanes: ["v2"] });
  const app = (answer) => (stack) => {
    const code = Code.fromDirectory(project.write({ "dist/index.js": workerSource(answer) }).path("dist"));
    new WorkerApp(stack, "Api", { code, vars: { IS: answer }, createTimeout: "2s" });
  };
  await project.deploy(app("one"));
  const release = host.reconcileNextOperation("WorkerVersion", { code: "outcome_unconfirmed" });
  project.synth(app("two"));
  expect(await failure(project.apply())).toContain("outcome_unconfirmed");

  await project.deploy(app("three"));
  expect(host.runtime.plan.workers[0].versions.map(({ vars }) => vars.IS)).toEqual(["three"]);
  await release();
  await succeeds(project.apply());
  expect(host.contents()).toHaveLength(5);
});
