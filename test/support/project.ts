import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { App, LocalBackend, TerraformStack } from "cdktf";
import { TakoformProvider } from "../../src";
import { CACHE_MODES } from "./caches";
import { cleanEnvironment, ROOT, run, start, succeeds, TOOLS } from "./programs";

/** The source of a Worker that has every handler and answers with this text. */
export function workerSource(answer) {
  return `export default { fetch: () => new Response(${JSON.stringify(answer)}), scheduled() {}, queue() {} };\n`;
}

/** A user's project in a temporary folder, with one stack named "test". */
export class Project {
  constructor(settings = {}, engine = "terraform") {
    this.dir = mkdtempSync(join(tmpdir(), "takoform project-"));
    this.engine = engine;
    this.caches = process.env.TAKOFORM_TEST_CACHES ?? "kept";
    this.env = cleanEnvironment({ ...settings, TERRAFORM_BINARY_NAME: engine });
  }

  path(...parts) {
    return join(this.dir, ...parts);
  }

  get stackDir() {
    return this.path("cdktf.out", "stacks", "test");
  }

  /** Writes files by their paths in the project. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), content);
    }
    return this;
  }

  /** Synthesises in this process. `build` gets the stack, which has a provider and local state unless told otherwise. */
  synth(
    build,
    { provider = {}, backend = (stack) => new LocalBackend(stack, { path: "../../../test.tfstate" }) } = {},
  ) {
    const app = new App({ outdir: this.path("cdktf.out") });
    const stack = new TerraformStack(app, "test");
    backend(stack);
    if (provider) new TakoformProvider(stack, "takoform", provider);
    build(stack);
    app.synth();
    return JSON.parse(readFileSync(join(this.stackDir, "cdk.tf.json"), "utf8"));
  }

  /** Starts the engine in the stack's folder. */
  startEngine(...args) {
    const env = { ...this.env, TF_CLI_ARGS: "-no-color", ...CACHE_MODES[this.caches](this) };
    return start(this.engine, args, { cwd: this.stackDir, env });
  }

  /** Runs the engine, after `init` the first time. */
  async tf(...args) {
    await (this.initialized ??= succeeds(this.startEngine("init", "-input=false").done));
    return this.startEngine(...args).done;
  }

  apply(...args) {
    return this.tf("apply", "-auto-approve", ...args);
  }

  /** Synthesises and applies, which must succeed. */
  deploy(build, options) {
    this.synth(build, options);
    return succeeds(this.apply());
  }

  destroy() {
    return this.tf("destroy", "-auto-approve");
  }

  /** What a plan would do, such as `["create+delete takoform_worker_version.Version"]`. Empty for an empty plan. */
  async changes() {
    await succeeds(this.tf("plan", "-out=changes.tfplan"));
    const { resource_changes = [] } = JSON.parse((await succeeds(this.tf("show", "-json", "changes.tfplan"))).stdout);
    const changed = resource_changes.filter(({ change }) => change.actions[0] !== "no-op");
    return changed.map(({ change, address }) => `${change.actions.join("+")} ${address}`).sort();
  }

  readState() {
    return JSON.parse(readFileSync(this.path("test.tfstate"), "utf8"));
  }

  /** The attributes of each resource in local state, by logical id. */
  state() {
    return Object.fromEntries(
      this.readState().resources.map(({ name, instances }) => [name, instances[0]?.attributes]),
    );
  }

  output(name) {
    return this.readState().outputs[name].value;
  }

  /** Makes this checkout and its packages importable, so that the project's own app can run under the cdktf CLI. */
  install(app = "node main.js") {
    mkdirSync(this.path("node_modules"), { recursive: true });
    symlinkSync(ROOT, this.path("node_modules", "cdktf-takoform"));
    for (const name of ["cdktf", "constructs", "@cdktf", "@types", "tsx", "hono", ".bin"])
      symlinkSync(join(ROOT, "node_modules", name), this.path("node_modules", name));
    return app
      ? this.write({ "cdktf.json": JSON.stringify({ language: "typescript", app, sendCrashReports: "false" }) })
      : this;
  }

  /** Becomes a copy of one of the examples, as a user who installed the package would have it. */
  copyExample(name) {
    cpSync(join(ROOT, "examples", name), this.dir, {
      recursive: true,
      filter: (path) => !/cdktf\.out|\.tfstate|\.takoform$/.test(path),
    });
    return this.install(null);
  }

  /** Runs the real `cdktf deploy`, which must succeed, and gives the outputs of the app's one stack. */
  async cdktfDeploy() {
    await succeeds(this.cdktf("deploy", "--auto-approve", "--outputs-file", "outputs.json"));
    return Object.values(JSON.parse(readFileSync(this.path("outputs.json"), "utf8")))[0];
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  cdktf(...args) {
    return run("cdktf", [...args, "--no-color"], { cwd: this.dir, env: this.env });
  }

  /** Gives both engines hashicorp/null without a registry, through the mirror that they look for in a home folder. */
  withNullProvider() {
    const mirror = this.path("home", ".terraform.d", "plugins");
    mkdirSync(mirror, { recursive: true });
    for (const registry of ["registry.terraform.io", "registry.opentofu.org"]) {
      cpSync(join(TOOLS, "plugins", "registry.terraform.io"), join(mirror, registry), { recursive: true });
    }
    this.env.HOME = this.path("home");
    return this;
  }

  remove() {
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
