import { renameSync } from "node:fs";
import { FORMS } from "../../src/forms/catalog";
import { laneOf } from "../../src/forms/lanes";
import { LIKE_TAKOSERVER } from "../../src/host";
import { everyForm, everyFormFiles } from "../support/every-form";
import { succeeds } from "../support/programs";
import { Project } from "../support/project";
import { startProxy } from "../support/proxy";
import { EXTERNAL, SLOW, startTarget, TARGET_LANES, unique } from "../support/target";

describe.each(TARGET_LANES)("a stack of every Form on %s", (lane) => {
  const kinds = Object.keys(laneOf(lane).forms);
  const options = { classes: kinds.includes("ActorNamespace"), hostname: `${unique()}.Example.COM.` };
  const build = (edition) => (stack) => everyForm(stack, project, { ...options, edition });
  let host, project;

  beforeAll(async () => {
    host = await startTarget(lane);
    project = new Project(host.env);
    everyFormFiles(project);
  });

  afterAll(async () => {
    project.remove();
    await host.close();
  });

  test("deploys in one run, under the lane's identities", async () => {
    await project.deploy(build(1));

    const state = project.state();
    expect(Object.keys(state).sort()).toEqual([...kinds, "DeadLetters"].sort());
    for (const kind of kinds) {
      const offered = SLOW && LIKE_TAKOSERVER.formVersions[kind];
      const { version, digest } = offered ? { version: offered[0] } : laneOf(lane).forms[kind].at(-1);
      expect(state[kind]).toMatchObject({
        uid: expect.any(String),
        generation: "1",
        form_kind: kind,
        form_definition_version: version,
        form_schema_digest: digest ? `sha256:${digest}` : null,
        pending_operation_id: null,
        relation_drift_reason: null,
      });
    }
    const { hostname, url, outputs_json } = state.WorkerEndpoint;
    expect(url).toBe(`https://${hostname}/`);
    expect(JSON.parse(outputs_json)).toEqual({ hostname, url });
  });

  test("then plans empty, also after the checkout moves", async () => {
    expect(await project.changes()).toEqual([]);

    renameSync(project.dir, (project.dir += " moved"));
    project.initialized = undefined;
    project.synth(build(1));
    expect(await project.changes()).toEqual([]);
  });

  test("updates in one run, keeping its data and its URL", async () => {
    const before = project.state();
    everyFormFiles(project, 2);
    await project.deploy(build(2));

    const after = project.state();
    const renewed = Object.keys(after).filter((id) => after[id].uid !== before[id].uid);
    expect(renewed.sort()).toEqual([
      "SQLiteMigrationApplication",
      "SQLiteMigrationSet",
      "StaticAssetBundle",
      "WorkerBundle",
      "WorkerVersion",
    ]);
    const updated = Object.keys(after).filter((id) => after[id].generation === "2");
    expect(updated.sort()).toEqual(["AtLeastOnceQueue", "QueueConsumer", "WorkerCronTrigger", "WorkerDeployment"]);
    expect(after.WorkerEndpoint.url).toBe(before.WorkerEndpoint.url);
    expect(await project.changes()).toEqual([]);
    if (!EXTERNAL) expect((await host.fetch(after.WorkerEndpoint.url)).text).toBe("edition 2");
  });

  test("is imported whole into empty state, with an empty plan and no mutation", async () => {
    const deployed = project.state();
    const proxy = await startProxy(host.env.TAKOFORM_ENDPOINT);
    const importer = new Project({ ...host.env, TAKOFORM_ENDPOINT: proxy.endpoint });
    try {
      importer.synth((stack) => {
        for (const [id, construct] of Object.entries(build(2)(stack))) construct.importFrom(deployed[id].name);
      });
      expect(await importer.changes()).toEqual([]);
      await succeeds(importer.apply());

      const uids = (state) => Object.entries(state).map(([id, { uid }]) => [id, uid]);
      expect(uids(importer.state())).toEqual(uids(deployed));
      expect(await importer.changes()).toEqual([]);
      expect(proxy.mutations()).toEqual([]);
    } finally {
      importer.remove();
      await proxy.close();
    }
  });

  test("is destroyed in one run", async () => {
    const { name } = project.state().ModuleWorker;
    await succeeds(project.destroy());

    expect(project.state()).toEqual({});
    const { text } = await project.tf("import", `${FORMS[0].terraformType}.ModuleWorker`, name);
    expect(text).toContain('The Host has no "app"');
  });
});
