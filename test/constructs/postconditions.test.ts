import { TerraformLocal, TerraformOutput, TerraformResource } from "cdktf";
import { EdgeKVNamespace, TakoformProvider } from "../../src";
import { Project, workerSource } from "../support/project";
import { coreForms } from "../support/scenario";

let project;
beforeEach(() => (project = new Project().write({ "dist/index.js": workerSource("one") })));
afterEach(() => project.remove());

/** The ids of the Takoform resources that have a postcondition, but for the two that always do. */
function checked(build) {
  const { resource } = project.synth(build);
  const blocks = Object.values(resource).flatMap(Object.entries);
  const ids = blocks.filter(([, { lifecycle }]) => lifecycle?.postcondition).map(([id]) => id);
  expect(ids).toEqual(expect.arrayContaining(["Live", "Endpoint"]));
  return ids.filter((id) => id !== "Live" && id !== "Endpoint").sort();
}

const also = (more, props) => (stack) => more(stack, coreForms(stack, project, props));
const foreign = (stack, props) =>
  new TerraformResource(stack, "Other", { terraformResourceType: "terraform_data", ...props });

test("what only its referrers use has no postcondition", () => {
  expect(checked(also(() => {}))).toEqual([]);
});

test.each([
  [
    "another provider's resource depends on",
    (stack, { version }) => foreign(stack, { dependsOn: [version] }),
    ["Version"],
  ],
  ["a local uses", (stack, { bundle }) => new TerraformLocal(stack, "Uid", bundle.uid), ["Bundle"]],
  ["an output uses", (stack, { worker }) => new TerraformOutput(stack, "Name", { value: worker.name }), ["Worker"]],
  ["an override names", (stack) => stack.addOverride("locals.a", "${takoform_module_worker.Worker.uid}"), ["Worker"]],
  [
    "one of ours only depends on",
    (stack, { bundle }) => new EdgeKVNamespace(stack, "Kv", { dependsOn: [bundle] }),
    ["Bundle", "Kv"],
  ],
  ["an override has cut off from its referrer", (_, { version }) => version.addOverride("bundle", "other"), ["Bundle"]],
  [
    "a referrer may ignore",
    (_, { version }) => version.addOverride("lifecycle.ignore_changes", ["bundle"]),
    ["Bundle", "Worker"],
  ],
  ["has a referrer that may not exist", (_, { endpoint }) => endpoint.addOverride("count", 0), ["Worker"]],
  [
    "has a referrer under another provider",
    (stack, { bundle }) => (bundle.provider = new TakoformProvider(stack, "other", { alias: "other" })),
    ["Bundle"],
  ],
])("what %s keeps it", (_, more, expected) => {
  expect(checked(also(more))).toEqual(expected);
});

test("what holds data keeps it", () => {
  const build = (stack) => {
    const kvBindings = [{ name: "KV", resource: new EdgeKVNamespace(stack, "Kv") }];
    coreForms(stack, project, { Version: { kvBindings } });
  };
  expect(checked(build)).toEqual(["Kv"]);
});

test("a user's own postcondition stays", () => {
  const own = { condition: "${self.ready}", errorMessage: "Not ready." };
  const { resource } = project.synth(also(() => {}, { Bundle: { lifecycle: { postcondition: [own] } } }));
  expect(resource.takoform_worker_bundle.Bundle.lifecycle.postcondition).toMatchObject([
    {},
    { error_message: "Not ready." },
  ]);
});
