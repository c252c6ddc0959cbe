import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { delimiter } from "node:path";
import { Code, WorkerApp } from "../../src";
import { CommandCache } from "../../src/client/command-cache";
import { HostClient } from "../../src/client/host-client";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { ENGINES, succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { scenarios } from "../support/scenario";
import { until } from "../support/until";

// What makes a command fast, counted and never timed.

const scenario = scenarios();
const workers = (project, count) => (stack) => {
  for (let index = 0; index < count; index++)
    new WorkerApp(stack, `W${index}`, { code: Code.fromDirectory(project.path("dist")) });
};

test.each(ENGINES)("a command of %s starts Node once, and leaves nothing behind", async (engine) => {
  const { project } = await scenario({}, engine);
  project.write({ "bin/node": `#!/bin/sh\necho started >>"$STARTS"\nexec "${process.execPath}" "$@"\n` });
  chmodSync(project.path("bin/node"), 0o755);
  mkdirSync(project.path("tmp"));
  const PATH = project.path("bin") + delimiter + project.env.PATH;
  Object.assign(project.env, { PATH, STARTS: project.path("starts"), TMPDIR: project.path("tmp") });

  await project.deploy(workers(project, 1));
  expect(project.read("starts")).toBe("started\n");
  await succeeds(project.destroy());
  expect(project.read("starts")).toBe("started\nstarted\n");
  const left = () => readdirSync(project.path("tmp")).filter((name) => name.startsWith("takoform"));
  await until(() => left().length === 0, "the plugin to clear its folder away", 5000);
});

test("a deploy needs no temporary folder", async () => {
  const { host, project } = await scenario();
  project.synth(workers(project, 1));
  await succeeds(project.tf("version"));
  project.env.TMPDIR = project.path("missing");
  await succeeds(project.apply());
  expect(host.contents()).toHaveLength(5);
});

test.each(["v1beta1", "v2"])("on %s, each command asks once what the Host supports", async (lane) => {
  const { project, proxy } = await scenario({ lanes: [lane] });
  const asked = () =>
    proxy.requests
      .splice(0)
      .flatMap(({ path }) => (/well-known|\/support/.test(path) && path.includes(lane) ? [path] : []));

  await project.deploy(workers(project, 2));
  const first = asked();
  expect(first).toEqual([...new Set(first)]);
  await succeeds(project.tf("plan"));
  expect(asked()).toContain(`/.well-known/takoform/${lane}`);
});

test("a client with another token learns nothing from the first one's answers", async () => {
  const { host } = await scenario();
  const cache = new CommandCache();
  const [own, other] = [host.env.TAKOFORM_TOKEN, "wrong"].map(
    (token) => new HostClient({ origin: host.endpoint, token }, undefined, cache),
  );
  const lane = laneOf("v1beta1");
  const lacks = (client) => client.wire(lane).lacks(defaultIdentity(formOf("ModuleWorker"), lane), {});

  expect(await lacks(own)).toEqual([]);
  await expect(lacks(other)).rejects.toThrow("unauthenticated");
  await Promise.all([own.stop(), other.stop()]);
});

test("the plan of a code change reads each resource once, and each revision that the last deploy retired", async () => {
  const { host, project, proxy } = await scenario();
  await project.deploy(workers(project, 3));
  const names = () => host.contents().map(({ name }) => name);
  let before = [];
  for (const answer of ["two", "three", "four"]) {
    project.write({ "dist/index.js": workerSource(answer) }).synth(workers(project, 3));
    proxy.requests.length = 0;
    await succeeds(project.tf("plan"));

    const read = proxy.requests.flatMap(({ path }) => /\/resources\/.*\/(.*)\?/.exec(path)?.[1] ?? []);
    expect(read.sort()).toEqual([...new Set([...before, ...names()])].sort());
    before = names();
    await succeeds(project.apply());
  }
});

test("in a destroy, each DELETE follows a read of that resource from the apply", async () => {
  const { host, project, proxy } = await scenario();
  await project.deploy(workers(project, 12));
  await succeeds(project.tf("plan", "-destroy", "-out=destroy.tfplan"));
  proxy.requests.length = 0;
  await succeeds(project.tf("apply", "destroy.tfplan"));

  const lines = proxy.requests.map(({ method, path }) => `${method} ${path}`);
  const unread = lines.filter(
    (line, at) => /^DELETE/.test(line) && !lines.slice(0, at).includes(`GET${line.slice(6)}`),
  );
  expect(new Set(lines.filter((line) => /^DELETE/.test(line))).size).toBe(60);
  expect([unread, host.contents()]).toEqual([[], []]);
});
