import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LIKE_TAKOSERVER } from "../../../src/host";
import { startTestHost } from "../../support/host";
import { Project } from "../../support/project";
import { startProxy, throughProxy } from "../../support/proxy";
import { readBlocks } from "./configuration";
import { OtherWriter } from "./other-writer";
import { Points } from "./requests";
import { synthesise } from "./stack";
import { Terraform } from "./terraform";

// No power cut is among the faults, and waiting for the disk would take a third of the matrix's time.
jest.mock("../../../src/machine/durable-files", () => ({
  async writeDurably(file, text) {
    const { mkdirSync, writeFileSync } = jest.requireActual("node:fs");
    mkdirSync(jest.requireActual("node:path").dirname(file), { recursive: true });
    writeFileSync(file, text);
  },
}));

/** Pauses are short, and limits are long enough that only an injected fault meets them. */
export const QUICK = {
  attempt: 20_000,
  firstPause: 2,
  longestPause: 8,
  patience: 20_000,
  firstContact: 20_000,
  drainGrace: 20_000,
};

/** A Host behind a proxy, a user who deploys to it, and another writer. `reset` starts a case. */
export class World {
  #stacks = new Map();
  #snapshots = new Map();
  #exchanges = [];
  #forwarded = [];
  #restarted;
  #root = mkdtempSync(join(tmpdir(), "takoform-faults-"));
  #cases = 0;

  /** With `operations`, the Host answers each mutation with an Operation that is still running. `likeTakoserver` adds a drain and its other ways. */
  static async start({ lane, operations, likeTakoserver }) {
    const host = await startTestHost({
      lanes: [lane],
      ...(likeTakoserver && { ...LIKE_TAKOSERVER, operationDelayMs: 0 }),
    });
    const world = Object.assign(new World(), { lane, host, proxy: await startProxy(host.endpoint) });
    world.drains = likeTakoserver;
    world.timing = likeTakoserver ? { ...QUICK, drainGrace: 60 } : QUICK;
    world.operationDelayMs = operations ? 1 : 0;
    world.#snapshots.set(undefined, world.#snapshot(host.dataDir));
    return world;
  }

  /** An edition, synthesised by the real constructs. */
  stack(edition) {
    const key = JSON.stringify(edition);
    if (!this.#stacks.has(key)) {
      const project = new Project();
      synthesise(project, edition);
      const directory = project.stackDir;
      this.#stacks.set(key, { project, directory, blocks: readBlocks(directory), destroy: edition.destroy });
    }
    return this.#stacks.get(key);
  }

  /** What the Host holds after an edition is deployed with no fault. */
  async expected(edition) {
    return edition.destroy ? [] : (await this.#deployed(edition)).contents;
  }

  /** Goes back to just after an edition's first deploy or, without one, to nothing. */
  async reset(edition) {
    const { hostFolder, journal, state, ledgers } = await this.#deployed(edition);
    const previous = this.folder;
    this.folder = join(this.#root, `case-${this.#cases++}`);
    copy(hostFolder, join(this.folder, "host"));
    await this.restartHost({ dataDir: join(this.folder, "host") });
    if (previous) rmSync(previous, { recursive: true });
    Object.assign(this.host.runtime, { ledgers: new Map(ledgers), erased: [] });
    this.terraform = new Terraform(this.folder, {
      environment: throughProxy(this.host, this.proxy, this.lane),
      timing: this.timing,
    });
    this.terraform.state = state;
    copy(journal, this.terraform.dataFolder);
    this.other = new OtherWriter(this.host, this.lane, QUICK);
    this.proxy.requests.length = 0;
  }

  /** The old Host shares its runtime with the new one here, so it must come to rest first. Queued Operations stay queued. */
  restartHost(changes) {
    const restart = async () => {
      await Promise.allSettled(this.#forwarded);
      await this.host.configure({ operationDelayMs: Infinity });
      await this.host.restart({ operationDelayMs: this.operationDelayMs, ...changes });
      this.proxy.reconnect();
    };
    return (this.#restarted = restart());
  }

  /**
   * Deploys, and says whether that succeeded. `intercept` gets each exchange and its point. `between` runs between the
   * plan and the apply.
   */
  async deploy(edition, { intercept = (exchange) => exchange.forward(), between, timing } = {}) {
    const points = new Points(this.host.contents());
    this.proxy.intercept = (exchange) => {
      const point = points.next(exchange);
      const forward = async () => {
        await this.#restarted;
        this.#forwarded.push(exchange.forward());
        const reply = await this.#forwarded.at(-1);
        points.learn(point, reply);
        // The Host asks for whole seconds between polls.
        delete reply.headers["retry-after"];
        return reply;
      };
      const handled = (async () => intercept({ ...exchange, forward }, point))();
      this.#exchanges.push(handled);
      return handled;
    };
    this.terraform.options.timing = { ...this.timing, ...timing };
    const succeeded = await this.terraform.deploy(this.stack(edition), between);
    this.terraform.options.timing = this.timing;
    this.proxy.intercept = (exchange) => exchange.forward();
    this.proxy.hangUp();
    await Promise.allSettled(this.#exchanges.splice(0));
    this.#forwarded = [];
    return succeeded;
  }

  /** Lets every Operation run to its end. */
  async finishOperations() {
    await this.host.configure({ operationDelayMs: 0 });
    await this.host.configure({ operationDelayMs: this.operationDelayMs });
  }

  async close() {
    await this.proxy.close();
    await this.host.close();
    for (const { project } of this.#stacks.values()) project.remove();
    rmSync(this.#root, { recursive: true, force: true });
  }

  async #deployed(edition) {
    const key = JSON.stringify(edition);
    if (!this.#snapshots.has(key)) {
      await this.reset();
      if (!(await this.deploy(edition))) throw new Error(JSON.stringify(this.terraform.errors));
      this.#snapshots.set(key, this.#snapshot(join(this.folder, "host"), this.terraform));
    }
    return this.#snapshots.get(key);
  }

  #snapshot(dataDir, terraform) {
    const folder = join(this.#root, `snapshot-${this.#snapshots.size}`);
    const [hostFolder, journal] = [join(folder, "host"), join(folder, "journal")];
    copy(dataDir, hostFolder);
    if (terraform) copy(terraform.dataFolder, journal);
    const ledgers = new Map(this.host.runtime.ledgers);
    return { hostFolder, journal, ledgers, state: terraform?.state ?? [], contents: this.host.contents() };
  }
}

function copy(from, to) {
  if (existsSync(from)) cpSync(from, to, { recursive: true });
}
