import { rmSync } from "node:fs";
import { LocalBackend, TerraformOutput } from "cdktf";
import { Code, SQLiteDatabase, WorkerApp } from "../../src";
import { succeeds } from "../support/programs";
import { Project } from "../support/project";
import { startLocalHost } from "../support/target";

export const SCHEMA = {
  "1_shop.sql":
    "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);\n" +
    "CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER REFERENCES users (id) ON DELETE CASCADE);\n",
};

/** Rebuilds `users` as drizzle-kit writes it, which deletes every order. */
export const REBUILD = [
  "PRAGMA foreign_keys=OFF;",
  "CREATE TABLE `__new_users` (\n\t`id` integer PRIMARY KEY NOT NULL,\n\t`name` text NOT NULL\n);\n",
  'INSERT INTO `__new_users`("id", "name") SELECT "id", "name" FROM `users`;',
  "DROP TABLE `users`;",
  "ALTER TABLE `__new_users` RENAME TO `users`;",
  "PRAGMA foreign_keys=ON;\n",
].join("--> statement-breakpoint\n");

export const UP_AND_DOWN = "-- Up\nCREATE TABLE notes (a);\n\n-- Down\nDELETE FROM orders;\n";

/**
 * An edition of the shop. `code` and `mode` (a var) show in the Worker's answer, and `script` names its one asset. `app`
 * and `db` add to the constructs' props, and may have an `id` and a `movedFrom`. `state` names the state file.
 */
export const FIRST = { code: 1, mode: "a", script: 1, migrations: SCHEMA, app: {}, db: {}, state: "test" };

export const releaseOf = ({ code, mode }) => `${code}${mode}`;

const source = (code) => `export default {
  async fetch(request, { DB, MODE }) {
    if (new URL(request.url).pathname !== "/") return new Response("no such file", { status: 404 });
    if (request.method === "POST") {
      await DB.execute("INSERT OR IGNORE INTO users (id, name) VALUES (1, 'Ann')");
      await DB.execute("INSERT INTO orders (user_id) VALUES (1)");
    }
    const { rows } = await DB.query("SELECT count(*) AS orders FROM orders");
    return Response.json({ release: ${code} + MODE, orders: rows[0].orders });
  },
};`;

/** A Worker with assets and a protected database, deployed by a real engine to a local Host that runs it. */
export class Shop {
  /** Deploys the first edition on a lane, and places one order. */
  static async open(lane = "v1beta1", { engine = "terraform", edition = FIRST } = {}) {
    const host = await startLocalHost();
    const project = new Project({ ...host.env, TAKOFORM_HOST_API: lane }, engine);
    const shop = Object.assign(new Shop(), { host, project, state: "test" });
    await succeeds(shop.deploy(edition));
    await shop.order();
    return shop;
  }

  async synth({ code, mode, script, migrations, app, db, state, canary }) {
    const { project } = this;
    for (const folder of ["sql", "public"]) rmSync(project.path(folder), { recursive: true, force: true });
    project.write({ "dist/index.js": source(code), [`public/app-${script}.js`]: `// ${script}` });
    project.write(Object.fromEntries(Object.entries(migrations).map(([path, sql]) => [`sql/${path}`, sql])));
    const build = (stack) => {
      const DB = new SQLiteDatabase(stack, db.id ?? "Db", { name: "db", migrations: project.path("sql"), ...db });
      const api = new WorkerApp(stack, app.id ?? "Api", {
        name: "api",
        code: Code.fromDirectory(project.path("dist")),
        handlers: ["fetch"],
        assets: { directory: project.path("public") },
        vars: { MODE: mode },
        bindings: { DB },
        canaryPercent: canary,
        ...app,
      });
      if (db.movedFrom) DB.movedFrom(db.movedFrom);
      if (app.movedFrom) api.movedFrom(app.movedFrom);
      new TerraformOutput(stack, "url", { value: api.url });
    };
    project.synth(build, { backend: (stack) => new LocalBackend(stack, { path: `../../../${state}.tfstate` }) });
    if (state !== this.state) await succeeds(project.tf("init", "-reconfigure"));
    this.state = state;
  }

  /** Synthesises an edition and runs the engine, with some settings changed for this one command. */
  async run(edition, args, settings = {}) {
    await this.synth(edition);
    const { env } = this.project;
    this.project.env = { ...env, ...settings };
    return this.project.tf(...args).finally(() => (this.project.env = env));
  }

  deploy(edition, settings) {
    return this.run(edition, ["apply", "-auto-approve"], settings);
  }

  destroy(edition, settings) {
    return this.run(edition, ["destroy", "-auto-approve"], settings);
  }

  get(path, init) {
    return this.host.fetch(this.project.output("url") + path, init);
  }

  async order() {
    expect((await this.get("", { method: "POST" })).status).toBe(200);
  }

  /** The releases that answer, and the number of orders that they see. A share of 30% is missed once in 10⁷ times. */
  async traffic() {
    const replies = await Promise.all(Array.from({ length: 48 }, () => this.get("")));
    const answers = replies.map(({ status, text }) =>
      status === 200 ? JSON.parse(text) : { release: `${status} ${text}` },
    );
    const distinct = (key) => [...new Set(answers.map((answer) => answer[key]))].sort();
    return { releases: distinct("release"), orders: distinct("orders") };
  }

  /** The resources on the Host that state does not have as a construct's current one. */
  extras() {
    const recorded = Object.values(this.project.state()).map((each) => each?.uid);
    return this.host.contents().flatMap(({ kind, uid }) => (recorded.includes(uid) ? [] : kind));
  }

  async close() {
    this.project.remove();
    await this.host.close();
  }
}

/** Opens a shop for a test, and closes it afterwards. */
export function shops() {
  const opened = [];
  afterEach(() => Promise.all(opened.splice(0).map((shop) => shop.close())));
  return async (...settings) => (opened.push(await Shop.open(...settings)), opened.at(-1));
}

export const serving = (...releases) => ({ releases, orders: [1] });

/** Runs a command that must fail with this message, and leave every resource on the Host as it was. */
export async function expectRefusal(shop, command, message) {
  const before = shop.host.contents();
  const result = await command();
  expect(result).toMatchObject({ code: 1, text: expect.stringMatching(message) });
  expect(shop.host.contents()).toEqual(before);
  return result;
}
