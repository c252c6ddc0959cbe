import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv } from "node:util";
import { Code, WorkerApp } from "../../src";
import { formUrl, wireOf } from "../host/wire";
import { ROOT, run, start, succeeds } from "../support/programs";
import { workerSource } from "../support/project";
import { BIN, browse, CliProject, eventually, processesIn } from "./support";

let project;
beforeEach(() => (project = new CliProject()));
afterEach(() => project.close());

const noProcessIsLeft = () => eventually(async () => (await processesIn(project.dir)).length === 0);

test("prints settings that deploy, and each address as it appears and at the next start", async () => {
  const host = project.serve(["host"]);
  const [, curl] = await host.says(/(curl .*) URL/);
  await eventually(() => host.seen.stdout);
  expect(host.seen.stdout).toMatch(/^(TAKOFORM_[A-Z_]+=[\w:/.]+\n){4}$/);
  expect(readFileSync(project.path(".takoform", ".gitignore"), "utf8")).toBe("*\n");

  Object.assign(project.env, parseEnv(host.seen.stdout));
  project.write({ "worker.js": workerSource("hello") });
  await project.deploy((stack) => new WorkerApp(stack, "Api", { code: Code.fromEntry(project.path("worker.js")) }));
  const [, url, address] = await host.says(/Serving (\S+) at (\S+)/);
  expect(await browse(address)).toBe("hello");
  const env = { ...project.env, no_proxy: "", NO_PROXY: "" };
  expect((await succeeds(run("sh", ["-c", `${curl} ${url}`], { env }))).stdout).toBe("hello");
  expect((await host.stop("SIGTERM")).code).toBe(0);

  const again = project.serve(["host"]);
  expect(await browse((await again.says(/Serving \S+ at (\S+)/))[1])).toBe("hello");
  again.signal("SIGINT");
  expect((await again.done).code).toBe(0);
  await noProcessIsLeft();
});

test("serves one lane, prints JSON, and refuses a second Host on its folder or port", async () => {
  const host = project.serve(["host", "--lane", "v1", "--data", "data", "--json"]);
  const { env } = JSON.parse(await eventually(() => host.seen.stdout));
  expect(Object.keys(env)).toEqual(["TAKOFORM_ENDPOINT", "TAKOFORM_SPACE", "TAKOFORM_TOKEN"]);
  const { port } = new URL(env.TAKOFORM_ENDPOINT);
  expect(await project.takoform(["host", "--data", "data", "--port", "0"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Error: Another Host is using .*\n$/),
  });
  expect(await project.takoform(["host", "--port", port])).toMatchObject({
    code: 1,
    stderr: `Error: Port ${port} is in use. Choose another, or 0 for any.\n`,
  });
});

test("behaves like takoserver, except where another option is given, and stores other Forms", async () => {
  const forms = ["https://forms.example/a", "https://forms.example/b"];
  const options = ["--form-versions", "ObjectBucket=0.3.0", "--like-takoserver", "--json"];
  const host = project.serve(["host", ...options, ...forms.flatMap((url) => ["--form", url])]);
  const { env } = JSON.parse(await eventually(() => host.seen.stdout));
  const wire = wireOf({ endpoint: env.TAKOFORM_ENDPOINT, token: env.TAKOFORM_TOKEN }, "v2");
  const supports = async (form) => (await wire.send("GET", `/support?${new URLSearchParams({ form })}`)).body.supported;
  for (const form of [...forms, formUrl("ObjectBucket", "0.3.0")]) expect(await supports(form)).toBe(true);
  for (const kind of ["ObjectBucket", "SQLiteMigrationSet"]) expect(await supports(formUrl(kind, "0.2.0"))).toBe(false);
  expect((await wire.create("ModuleWorker", "api")).status).toBe(202);
});

test.each([
  ["--form", "forms.example/a", "https://"],
  ["--form-versions", "Bucket=0.2.0", "ObjectBucket"],
  ["--form-versions", "ObjectBucket=9", "0.2.0, 0.3.0"],
  ["--drain-seconds", "15m", "whole number"],
])("refuses %s %s", async (option, value, advice) => {
  expect(await project.takoform(["host", option, value])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(advice),
  });
});

/** Starts a Host under a shell, and kills that shell once the Host is up. */
async function orphan(...command) {
  const script = `"$@" host --port 0 & echo "pid $!"; wait`;
  const shell = start("sh", ["-c", script, "sh", ...command], { cwd: project.dir, env: project.env });
  await eventually(() => shell.seen.stdout.includes("TAKOFORM_TOKEN"));
  shell.child.kill("SIGKILL");
  return {
    pid: Number(/pid (\d+)/.exec(shell.seen.stdout)[1]),
    env: parseEnv(shell.seen.stdout.replace(/^pid.*/, "")),
  };
}

test("outlives a shell and its hang-up", async () => {
  const { pid, env } = await orphan("nohup", BIN);
  try {
    process.kill(pid, "SIGHUP");
    await sleep(1000);
    expect((await fetch(`${env.TAKOFORM_ENDPOINT}/.well-known/takoform/v2`)).status).toBe(200);
  } finally {
    process.kill(pid);
  }
  await noProcessIsLeft();
});

test("stops with the wheel's wrapper, which runs it from a temporary folder", async () => {
  const folder = project.path("takoform-wheel-abc123");
  mkdirSync(folder);
  symlinkSync(ROOT, `${folder}/package`);
  await orphan(`${folder}/package/bin/takoform`);
  await noProcessIsLeft();
});
