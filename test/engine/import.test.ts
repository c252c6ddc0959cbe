import { ImportId, ModuleWorker, SQLiteDatabase, WorkerEndpoint } from "../../src";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { everyForm, everyFormFiles } from "../support/every-form";
import { succeeds } from "../support/programs";
import { coreForms, failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const identityOn = (lane, kind) => defaultIdentity(formOf(kind), laneOf(lane));

test("`terraform import` of each Form leaves the plan empty", async () => {
  const { project, newProject } = await scenario();
  everyFormFiles(project);
  const build = (stack) => everyForm(stack, project, { protect: true });
  await project.deploy(build);
  const importer = newProject();
  importer.synth(build);

  for (const { type, name, instances } of project.readState().resources) {
    await succeeds(importer.tf("import", `${type}.${name}`, `local/${instances[0].attributes.name}`));
  }
  expect(await importer.changes()).toEqual([]);
}, 240_000);

test.each([
  ["SPACE/NAME", (space) => `${space}/db`],
  ["JSON", (space) => JSON.stringify({ space, name: "db" })],
  [
    "JSON with a FormRef",
    (space) => ImportId.fromFormRef(identityOn("v1beta1", "SQLiteDatabase").ref, { space, name: "db" }),
  ],
])("%s takes a space of any text, and the data is protected at once", async (_, idOf) => {
  const { project, newProject } = await scenario();
  const space = '{"ü ${x} %{y}\\';
  await project.deploy((stack) => new SQLiteDatabase(stack, "Db", { name: "db", space }));
  const importer = newProject();
  await importer.deploy((stack) => new SQLiteDatabase(stack, "Db", { name: "db", space }).importFrom(idOf(space)));

  expect(importer.state().Db).toEqual(project.state().Db);
  expect(importer.state().Db).toMatchObject({ space, deletion_protection: true });
});

test.each(["v1alpha3", "v1", "v2"])("an endpoint on %s is bound to that identity, not to the default", async (lane) => {
  const { project, newProject } = await scenario();
  await project.deploy((stack) => coreForms(stack, project), { provider: { hostApi: lane } });
  const { name, uid, url, form_api_version, form_url } = project.state().Endpoint;
  const importer = newProject();
  const importing = (id) => (stack) =>
    new WorkerEndpoint(stack, "Endpoint", { worker: ModuleWorker.fromName(stack, "Api", "api") }).importFrom(id);

  importer.synth(importing(name));
  expect(await failure(importer.apply())).toContain("The Host has no");
  await importer.deploy(
    importing(
      form_url ? ImportId.fromUid("WorkerEndpoint", form_url, uid) : ImportId.onLane(lane, "WorkerEndpoint", { name }),
    ),
  );
  expect(importer.state().Endpoint).toMatchObject({ uid, url, form_api_version, form_url });
  expect(await importer.changes()).toEqual([]);
});

test("a partial or unknown identity is refused by the plugin too", async () => {
  const { project } = await scenario();
  project.synth((stack) => new SQLiteDatabase(stack, "Db", { name: "db" }));
  const { ref } = identityOn("v1beta1", "SQLiteDatabase");
  const refusal = (id) =>
    failure(project.tf("import", "takoform_sqlite_database.Db", JSON.stringify({ name: "db", ...id })));

  expect(await refusal({ ...ref, schemaDigest: undefined })).toContain('lacks "schemaDigest"');
  expect(await refusal({ ...ref, definitionVersion: "9.0.0" })).toMatch(
    new RegExp(`does not carry .* It carries: .*${ref.schemaDigest}`),
  );
});
