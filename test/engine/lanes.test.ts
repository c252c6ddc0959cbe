import { AtLeastOnceQueue, Code, EdgeKVNamespace, ModuleWorker, WorkerApp } from "../../src";
import { LIKE_TAKOSERVER } from "../../src/host";
import { succeeds } from "../support/programs";
import { failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const ALL = ["v1alpha3", "v1beta1", "v1", "v2"];
const lanesOf = (host) => [...new Set(host.contents().map(({ lane }) => lane))];
const app = (project, id, props) => (stack) =>
  new WorkerApp(stack, id, { code: Code.fromDirectory(project.path("dist")), ...props });

test.each([
  [ALL, {}, "v2"],
  [ALL, { TAKOFORM_ARTIFACT_STORE: "" }, "v1"],
  [["v1alpha3", "v1beta1"], {}, "v1beta1"],
])("on a Host that serves %j, with %j, a new stack takes %s", async (lanes, settings, expected) => {
  const { host, project } = await scenario({ lanes });
  Object.assign(project.env, settings);
  await project.deploy(app(project, "Api"));
  expect(lanesOf(host)).toEqual([expected]);
});

test("a deployed stack stays on its lane when it gains unrelated resources, also as it is moved", async () => {
  const { host, project } = await scenario({ lanes: ALL });
  await project.deploy(app(project, "Api"), { provider: { hostApi: "v1beta1" } });
  project.synth((stack) => {
    new EdgeKVNamespace(stack, "Alone");
    app(project, "Another")(stack);
    app(project, "Moved")(stack).movedFrom("Api");
  });
  await succeeds(project.tf("plan", "-out=saved.tfplan"));
  await succeeds(project.tf("apply", "saved.tfplan"));
  expect([host.contents().length, lanesOf(host)]).toEqual([11, ["v1beta1"]]);
});

describe("what only v2 carries passes synth, and is refused by the plan for another lane", () => {
  const wellKnown = (project) => {
    project.write({ "public/.well-known/security.txt": "x" });
    return app(project, "Api", { assets: { directory: project.path("public") } });
  };
  const selfBinding = (project) => (stack) =>
    app(project, "Api", { name: "api", bindings: { SELF: ModuleWorker.fromName(stack, "Self", "api") } })(stack);

  test.each([
    ["a .well-known file", wellKnown, /Lane v1beta1 cannot carry ".well-known\/security.txt".*set hostApi to v2/],
    ["a Worker that binds itself", selfBinding, /service bindings lead back to its own worker/],
  ])("%s", async (_, build, message) => {
    const [current, old] = [await scenario({ lanes: ALL }), await scenario({ lanes: ["v1beta1"] })];
    current.project.synth(build(current.project));
    await succeeds(current.project.tf("plan"));

    old.project.synth(build(old.project));
    expect(await failure(old.project.apply())).toMatch(message);
    expect(old.host.contents()).toEqual([]);
  });
});

test("a consumer is made after its worker's endpoint", async () => {
  const { host, project } = await scenario({ ...LIKE_TAKOSERVER, lanes: ["v2"], operationDelayMs: 200 });
  await project.deploy((stack) =>
    app(project, "Api", { consumers: [{ queue: new AtLeastOnceQueue(stack, "Jobs") }] })(stack),
  );
  expect(
    host
      .contents()
      .slice(-2)
      .map(({ kind }) => kind),
  ).toEqual(["WorkerEndpoint", "QueueConsumer"]);
});
