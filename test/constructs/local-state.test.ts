import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { DataResource, LocalBackend } from "cdktf";
import { appSource } from "../cli/support";
import { ENGINES, succeeds } from "../support/programs";
import { Project } from "../support/project";

const OUTSIDE = "../../../terraform.test.tfstate";
let project;

beforeEach(() => (project = new Project()));
afterEach(() => {
  jest.restoreAllMocks();
  project.remove();
});

const synth = (props) =>
  project.synth((stack) => new DataResource(stack, "Kept"), { backend: (stack) => new LocalBackend(stack, props) });
const setEnvironment = (settings) => jest.replaceProperty(process, "env", { ...process.env, ...settings });

test.each(["terraform.tfstate", "./state/prod.tfstate", "../prod.tfstate", "../../prod.tfstate"])(
  "synth refuses local state at %s, and gives a path that is safe",
  (path) => {
    expect(() => synth({ path })).toThrow(/^\[test\] The local backend would keep state in .*where a clean-up of/);
    expect(() => synth({ path })).toThrow(`\nSet LocalBackend's path to "${OUTSIDE}".`);
  },
);

test("synth refuses an absolute path, and a link, into the output folder", () => {
  mkdirSync(project.path("cdktf.out"));
  symlinkSync("cdktf.out", project.path("state"));

  expect(() => synth({ path: project.path("cdktf.out/a.tfstate") })).toThrow("would keep state in");
  expect(() => synth({ path: "../../../state/a.tfstate" })).toThrow("would keep state in");
});

test.each([{}, { path: OUTSIDE }, { path: "../../../cdktf.out.tfstate", workspaceDir: "../../../spaces" }])(
  "synth accepts %j",
  (props) => expect(synth(props).terraform.backend.local.path).toMatch(/\.tfstate$/),
);

test("synth refuses workspaces in the output folder, also by default once one is used", () => {
  const repair = `Set LocalBackend's workspaceDir to "${OUTSIDE}.d".`;
  expect(() => synth({ path: OUTSIDE, workspaceDir: "spaces" })).toThrow(repair);

  setEnvironment({ TF_WORKSPACE: "prod" });
  expect(() => synth({ path: OUTSIDE })).toThrow(repair);
});

test("the repair never names a state file that exists", () => {
  project.write({ "terraform.test.tfstate": "another state" });
  expect(() => synth({ path: "a.tfstate" })).toThrow('path to "../../../terraform.test-2.tfstate"');
});

test("takoform dev, which replaces the backend, is not refused", () => {
  setEnvironment({ TAKOFORM_DEV: "1" });
  expect(synth({ path: "a.tfstate" }).terraform.backend.local.path).toBe("a.tfstate");
});

test.each(ENGINES)(
  "on %s, state that is already in the output folder survives the refusal and its repair",
  async (engine) => {
    project.remove();
    project = new Project({}, engine);
    const inside = { path: "terraform.tfstate" };
    const unchecked = setEnvironment({ TAKOFORM_DEV: "1" });
    synth(inside);
    unchecked.restore();
    await succeeds(project.apply());
    await succeeds(project.tf("workspace", "new", "second"));
    await succeeds(project.apply());

    const backend = `new cdktf.LocalBackend(stack("test"), ${JSON.stringify(inside)});`;
    const { code, stdout, stderr } = await project
      .install()
      .write({ "main.js": appSource(backend) })
      .cdktf("synth");
    const message = stdout + stderr;
    expect(code).toBe(1);
    expect(message).toContain('run "terraform init -reconfigure"');

    const moves = new Map(Array.from(message.matchAll(/move "(.*?)" to "(.*?)"/g), (match) => match.slice(1)));
    for (const [from, to] of moves) renameSync(from, to);
    const props = Object.fromEntries(Array.from(message.matchAll(/'s (\w+) to "(.*?)"/g), (match) => match.slice(1)));
    synth(props);
    await succeeds(project.tf("init", "-reconfigure"));
    expect(await project.changes()).toEqual([]);

    rmSync(project.path("cdktf.out"), { recursive: true });
    synth(props);
    await succeeds(project.tf("init"));
    expect(await project.changes()).toEqual([]);
    expect(existsSync(project.path("terraform.test.tfstate.d/second/terraform.tfstate"))).toBe(true);
  },
);
