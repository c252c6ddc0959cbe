// Each interface, lane and engine at several sizes, on the local Host with no added delay. See docs/performance.md.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { LANES } from "../src/forms/lanes";
import { startTestHost } from "../test/support/host";
import { ENGINES, ROOT } from "../test/support/programs";
import { Project } from "../test/support/project";
import { startProxy } from "../test/support/proxy";
import { codeFiles, constructsApp, pythonApp } from "./graph";
import { measure, median, printTable } from "./measure";
import { runScenario, SIDES } from "./sides";

const STEPS = ["deploy", "no-change plan", "code change", "destroy"];
const seconds = (value) => value.toFixed(2);

/** Runs a task against a new local Host, which serves one lane and runs no Worker. */
async function onHost(lane, task) {
  const host = await startTestHost({ lanes: [lane] });
  const proxy = await startProxy(host.endpoint);
  try {
    return await task({
      proxy,
      settings: { ...host.env, TAKOFORM_ARTIFACT_STORE: `${proxy.endpoint}/store` },
      engine: "terraform",
    });
  } finally {
    await proxy.close();
    await host.close();
  }
}

function scenario(side, size, { lane = "v1beta1", engine = "terraform" } = {}) {
  return onHost(lane, (context) =>
    runScenario(SIDES[side], { workers: 1, assets: 0, steps: STEPS, ...size }, { ...context, engine }),
  );
}

async function timed(command, args, project) {
  const runs = [];
  while (runs.length < 5) runs.push((await measure(command, args, { cwd: project.dir, env: project.env })).seconds);
  return seconds(median(runs));
}

const TABLES = {
  async lanes() {
    const rows = [];
    for (const { name: lane } of LANES) {
      for (const engine of ENGINES) {
        rows.push([
          lane,
          engine,
          ...(await scenario("ours", { workers: 25 }, { lane, engine })).map((result) => seconds(result.seconds)),
        ]);
      }
    }
    printTable(["25 workers on", "Engine", ...STEPS], rows);
  },

  async workers() {
    const rows = [];
    for (const workers of [40, 400]) {
      const [ours, bare] = [await scenario("ours", { workers }), await scenario("bare", { workers })];
      STEPS.forEach((step, at) => {
        const { seconds: total, cpu, megabytes } = ours[at];
        rows.push([
          `${workers} workers: ${step}`,
          seconds(total),
          seconds(bare[at].seconds),
          seconds(cpu),
          megabytes.toFixed(0),
        ]);
      });
    }
    printTable(["Step", "Terraform step, s", "Terraform alone, s", "Plugin's CPU, s", "Plugin's peak, MB"], rows);
  },

  async assets() {
    const MIB = 1024 * 1024;
    const sizes = [
      ["500 of 4 KiB", "v1beta1", 500],
      ["5,000 of 4 KiB", "v1beta1", 5000],
      ["500 of 4 KiB", "v2", 500],
      ["2 of 256 MiB", "v1beta1", 2, 256 * MIB],
      ["8 of 16 MiB", "v2", 8, 16 * MIB],
    ];
    const rows = [];
    for (const [label, lane, assets, assetBytes] of sizes) {
      const [first, next] = await scenario(
        "ours",
        { assets, assetBytes, steps: ["deploy", "one asset changed"] },
        { lane },
      );
      rows.push([label, lane, ...[first.synth, first.seconds, next.seconds].map(seconds), first.megabytes.toFixed(0)]);
    }
    printTable(["Assets", "Lane", "Synth, s", "Deploy, s", "One changed, s", "Plugin's peak, MB"], rows);
  },

  async commands() {
    const rows = [];
    for (const workers of [1, 40, 400]) {
      await onHost("v1beta1", async ({ settings }) => {
        const size = { workers, assets: 0 };
        const project = new Project(settings).install();
        project.write({ ...codeFiles(size), "main.js": constructsApp(size), "main.py": pythonApp(size) });
        symlinkSync(join(ROOT, "node_modules", "esbuild"), project.path("node_modules", "esbuild"));
        const takoform = (...args) => timed("node", [join(ROOT, "bin", "takoform"), ...args, "--skip-synth"], project);
        const python = values.python ? await timed(values.python, ["main.py"], project) : "";
        const synth = await timed("node", ["main.js"], project);
        await project.apply();
        rows.push([
          workers,
          synth,
          python,
          await takoform("status"),
          await takoform("inspect", "ModuleWorker", "w0"),
          await takoform("doctor"),
        ]);
        project.remove();
      });
    }
    printTable(["Workers", "Synth, s", "Python synth, s", "status, s", "inspect, s", "doctor, s"], rows);
  },
};

const { values, positionals } = parseArgs({ options: { python: { type: "string" } }, allowPositionals: true });

async function main() {
  for (const table of positionals.length > 0 ? positionals : Object.keys(TABLES)) await TABLES[table]();
}

void main();
