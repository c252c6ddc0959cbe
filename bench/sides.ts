import { installGoProvider } from "../test/support/go-provider";
import { run, succeeds } from "../test/support/programs";
import { Project } from "../test/support/project";
import { unique } from "../test/support/target";
import { assetFiles, bareHcl, codeFiles, constructsApp, goHcl } from "./graph";
import { measure } from "./measure";

const ENGINE_ARGS = {
  apply: ["apply", "-auto-approve"],
  plan: ["plan", "-detailed-exitcode"],
  destroy: ["destroy", "-auto-approve"],
};
const STACK = "cdktf.out/stacks/test";
const CDKTF_ARGS = { apply: ["deploy", "--auto-approve"], plan: ["diff"], destroy: ["destroy", "--auto-approve"] };

/** The steps that a scenario can take: what each edits, and which command it then runs. */
const STEPS = {
  deploy: { command: "apply", edit: (size) => ({ ...codeFiles(size), ...assetFiles(size) }) },
  "code change": { command: "apply", edit: codeFiles },
  "one asset changed": { command: "apply", edit: (size) => assetFiles({ ...size, assets: 1 }) },
  "no-change plan": { command: "plan", edit: () => ({}) },
  destroy: { command: "destroy", edit: () => ({}) },
};

/** Runs the engine, after an `init` that is not timed. */
async function engineStep(project, command, folder) {
  const options = { cwd: project.path(folder), env: project.env };
  await (project.initialized ??= succeeds(run(project.engine, ["init"], options)));
  return measure(project.engine, ENGINE_ARGS[command], options);
}

/** The ways to deploy the graph. `folder` is where the engine runs. */
export const SIDES = {
  go: {
    folder: ".",
    setUp: (project, size, { goProvider }) =>
      installGoProvider(goProvider, project.write({ "main.tf": goHcl(size) }).dir),
    step: engineStep,
  },
  bare: {
    folder: ".",
    setUp: (project, size) => project.write({ "main.tf": bareHcl(size) }),
    step: engineStep,
  },
  ours: {
    folder: STACK,
    setUp: (project, size) => project.install().write({ "main.js": constructsApp(size) }),
    async step(project, command, folder) {
      const synth = await measure("node", ["main.js"], { cwd: project.dir, env: project.env });
      return { ...(await engineStep(project, command, folder)), synth: synth.seconds };
    },
  },
  cdktf: {
    folder: STACK,
    setUp: (project, size) => SIDES.ours.setUp(project, size),
    step: (project, command) => measure("cdktf", CDKTF_ARGS[command], { cwd: project.dir, env: project.env }),
  },
};

/** Takes one side through a scenario in a new project and space, and leaves the Host empty. Gives a result for each step. */
export async function runScenario(side, { steps, backend, ...size }, { proxy, settings, engine, ...rest }) {
  const project = new Project({ ...settings, TAKOFORM_ENDPOINT: proxy.endpoint, TAKOFORM_SPACE: unique() }, engine);
  try {
    side.setUp(project, size, rest);
    if (backend)
      project.write({ [`${side.folder}/backend_override.tf`]: `terraform {\n  backend "${backend}" {}\n}\n` });
    const results = [];
    for (const { edit, command } of steps.map((step) => STEPS[step])) {
      project.write(edit(size));
      proxy.requests.length = 0;
      const result = await side.step(project, command, side.folder);
      const blobs = proxy.requests.filter(({ method, path }) => method === "PUT" && path.includes("/blobs/")).length;
      results.push({ ...result, requests: proxy.requests.length, blobs });
    }
    if (!steps.includes("destroy")) await side.step(project, "destroy", side.folder);
    return results;
  } finally {
    project.remove();
  }
}
