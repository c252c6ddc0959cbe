import { Fn, TerraformOutput } from "cdktf";
import { Code, EdgeKVNamespace, FormResource, ImportId, WorkerApp } from "../../src";
import { ENGINES, succeeds } from "../support/programs";
import { editingAnswers } from "../support/proxy";
import { failure, scenarios } from "../support/scenario";

const CONTAINER = "https://edge.forms.takoform.com/forms/Container/0.1.0/";
const INDEX = "https://forms.example.com/SearchIndex/1/";
const scenario = scenarios();
const open = (settings, engine) => scenario({ lanes: ["v2"], extraForms: [CONTAINER, INDEX], ...settings }, engine);
const index = (spec, props) => (stack) =>
  new FormResource(stack, "Index", { form: INDEX, name: "index", spec, ...props });
const loose = { deletionProtection: false };

test.each(ENGINES)(
  "with %s, a Container is made, bound to a Worker, updated in place and protected",
  async (engine) => {
    const { host, project } = await open({}, engine);
    const build = (workloadRevision) => (stack) => {
      const spec = {
        image: `registry.example.com/app@sha256:${"a".repeat(64)}`,
        httpPort: 8080,
        healthPath: "/",
        workloadRevision,
      };
      const APP = new FormResource(stack, "App", { form: CONTAINER, spec });
      new WorkerApp(stack, "Api", { code: Code.fromDirectory(project.path("dist")), bindings: { APP } });
      new TerraformOutput(stack, "seen", { value: [APP.uid, Fn.lookup(APP.observed, "ready"), APP.output] });
    };
    await project.deploy(build("one"));
    const { uid, name } = project.state().App;
    expect(project.output("seen")).toEqual([uid, true, {}]);
    expect(host.contents().find(({ kind }) => kind === "WorkerVersion").spec.containerBindings).toEqual([
      { name: "APP", resource: name },
    ]);

    project.synth(build("two"));
    expect(await project.changes()).toEqual(["update takoform_form_resource.App"]);
    await succeeds(project.apply());
    expect(host.contents().find((each) => each.uid === uid)).toMatchObject({
      generation: 2,
      spec: { spec: { workloadRevision: "two" } },
    });
    expect(await failure(project.destroy())).toContain("Deletion protection is on");
  },
);

test("its spec holds uids and any text, and only a listed member replaces it", async () => {
  const { host, project } = await open();
  const build = (store, spec) => (stack) => {
    const { uid } = new EdgeKVNamespace(stack, store, loose);
    index(
      { source: { resourceUid: uid }, "any key": ["${x}", null], ...spec },
      { ...loose, replaceOnChanges: ["dimensions"] },
    )(stack);
  };
  await project.deploy(build("Kv", { dimensions: 3 }));
  const { uid } = project.state().Index;
  await project.deploy((stack) => (new EdgeKVNamespace(stack, "Kv", loose), build("Other", { dimensions: 3 })(stack)));
  expect(host.contents().find((each) => each.uid === uid).spec.spec).toEqual({
    source: { resourceUid: project.state().Other.uid },
    "any key": ["${x}", null],
    dimensions: 3,
  });

  await project.deploy(build("Other", { dimensions: 4 }));
  expect(project.state().Index.uid).not.toBe(uid);
  await succeeds(project.destroy());
  expect(host.contents()).toEqual([]);
});

test("defaults that its Host fills in are no change, while another writer's update is", async () => {
  const { project, proxy, newProject } = await open();
  proxy.intercept = editingAnswers((json) => json.spec && (json.spec.replicas ??= 1));
  for (const size of [1, 2]) {
    await project.deploy(index({ size }));
    expect(await project.changes()).toEqual([]);
  }

  const other = newProject();
  await other.deploy((stack) => index({ size: 9 })(stack).importFrom("index"));
  expect(await project.changes()).toEqual(["update takoform_form_resource.Index"]);
});

test("its private inputs are sent, sent again for a new label, and kept out of state", async () => {
  const { project, proxy } = await open();
  const sent = () =>
    proxy.requests.splice(0).flatMap(({ body }) => (body.length ? (JSON.parse(body).privateInputs ?? []) : []));
  for (const version of ["1", "2"]) {
    project.env.INDEX_KEY = `secret-${version}`;
    await project.deploy(index({}, { privateInputs: [{ name: "apiKey", fromEnv: "INDEX_KEY", version }] }));
    expect(sent()).toEqual([{ apiKey: `secret-${version}` }]);
  }
  expect(project.read("test.tfstate")).not.toContain("secret-");
});

test("a killed create is resumed from the journal, a slow one from state, and an import by uid plans empty", async () => {
  const { host, project, proxy, newProject } = await open({ operationDelayMs: Infinity });
  project.synth(index({ size: 1 }, { createTimeout: "1s" }));
  await succeeds(project.tf("version"));
  project.env.TMPDIR = project.dir; // A plugin that is killed leaves its folder there.
  const engine = project.startEngine("apply", "-auto-approve");
  proxy.intercept = ({ method, forward }) =>
    method === "POST" ? forward().then(() => void engine.signal("SIGKILL")) : forward();
  await engine.done;
  proxy.intercept = ({ forward }) => forward();

  expect(await failure(project.apply())).toContain("is still running");
  await host.configure({ operationDelayMs: 0 });
  await project.deploy(index({ size: 1 }));
  const { uid } = project.state().Index;
  expect(host.contents()).toMatchObject([{ uid, generation: 1 }]);

  const importer = newProject();
  importer.synth((stack) => index({ size: 1 })(stack).importFrom(ImportId.fromUid("FormResource", INDEX, uid)));
  expect((await succeeds(importer.apply())).text).toContain("1 imported, 0 added, 0 changed");
});

test("a Form that the Host lacks is refused at plan, and a bad URL at synth", async () => {
  const { project } = await open({ extraForms: [] });
  project.synth(index({}));
  expect(await failure(project.tf("plan"))).toContain(`does not support ${INDEX}`);
  expect(() => project.synth(index({}, { form: "SearchIndex" }))).toThrow(
    /\[test\/Index\] The Form "SearchIndex" must be/,
  );
});
