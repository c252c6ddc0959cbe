import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import { ROOT, run, start } from "../support/programs";
import { Project } from "../support/project";

export const BIN = join(ROOT, "bin", "takoform");

/** The source of an app. `body` has `app`, `cdktf`, `t` (this package) and `stack(name, providerProps)`. */
export function appSource(body) {
  return `const cdktf = require("cdktf");
const t = require("cdktf-takoform");
const app = new cdktf.App();
function stack(name, props) {
  const made = new cdktf.TerraformStack(app, name);
  new t.TakoformProvider(made, "takoform", props);
  return made;
}
${body}
app.synth();
`;
}

/** A project in which the command runs. Whatever it started is stopped when it is removed. */
export class CliProject extends Project {
  running = [];

  takoform(args, settings = {}) {
    return run(BIN, args, { cwd: this.dir, env: { ...this.env, ...settings } });
  }

  /** Starts a command that keeps running. */
  serve(args, settings = {}) {
    return this.follow(start(BIN, [...args, "--port", "0"], { cwd: this.dir, env: { ...this.env, ...settings } }));
  }

  /** Takes charge of a started command. */
  follow(command) {
    this.running.push(command);
    let from = 0;
    return {
      ...command,
      /** The next match on stderr, after the last one. */
      async says(pattern) {
        const match = await eventually(
          () => pattern.exec(command.seen.stderr.slice(from)),
          () => `No ${pattern} in:\n${command.seen.stderr}`,
        );
        from += match.index + match[0].length;
        return match;
      },
      stop(signal = "SIGTERM") {
        command.child.kill(signal);
        return command.done;
      },
    };
  }

  async close() {
    for (const { child } of this.running) child.kill();
    await Promise.all(this.running.map(({ done }) => done));
    this.remove();
  }
}

export async function eventually(look, complaint = () => `Never true: ${look}`) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(complaint());
}

/** Gets an address as a browser does, which takes any name under .localhost for loopback. */
export async function browse(address) {
  const { host, port, pathname } = new URL(address);
  const { body } = await request(`http://127.0.0.1:${port}${pathname}`, { headers: { host }, reset: true });
  return body.text();
}

/** The processes whose working folder is in this one. Linux only. */
export async function processesIn(folder) {
  const { stdout } = await run("find", ["/proc", "-maxdepth", "2", "-name", "cwd", "-lname", `${folder}*`]);
  return stdout.split("\n").filter(Boolean);
}
