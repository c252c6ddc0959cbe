import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CommandCache } from "../../../src/client/command-cache";
import { Lifecycle } from "../../../src/lifecycle/lifecycle";
import { Prefetcher } from "../../../src/lifecycle/prefetch/prefetcher";
import { SCHEMA_VERSION } from "../../../src/lifecycle/schema";
import { holdsUnknown, UNKNOWN } from "../../../src/lifecycle/values";
import { checkAgreement, evaluate } from "./configuration";
import { changeFollows, walk } from "./graph";

/**
 * Plays Terraform over `Lifecycle`, in this process. What Terraform would blame on the provider is thrown.
 * `state` is a list of `{ address, form, attributes, dependencies, createsFirst, tainted, deposed }`, never changed in
 * place. A stack is `{ directory, blocks, destroy }`.
 */
export class Terraform {
  state = [];
  /** The diagnostics of the last deploy. */
  diagnostics = [];
  #folders = 0;
  #phase;
  /** What the starts of one command share. A saved plan is applied by another command. */
  #cache;

  constructor(folder, options) {
    this.folder = folder;
    this.options = options;
  }

  get dataFolder() {
    return join(this.folder, `data-${this.#folders}`);
  }

  get errors() {
    return this.diagnostics.filter(({ severity }) => severity === "error");
  }

  /** Plans and applies, and says whether that succeeded. `between` runs while the plan is saved. */
  async deploy(stack, between) {
    const plan = await this.plan(stack);
    if (!plan) return false;
    await between?.();
    if (between) this.#cache = new CommandCache();
    return this.#apply(stack, plan);
  }

  /** Gives `{ refreshed, changes }`, or nothing if the plan fails. */
  async plan(stack) {
    this.#cache = new CommandCache();
    this.diagnostics = await this.#validate(stack);
    const blocks = stack.destroy ? new Map() : stack.blocks;
    const plan = { refreshed: [], changes: [], unchanged: [], values: new Map() };
    const unwanted = this.state.filter(({ address, deposed }) => deposed || !blocks.has(address));
    const nodes = [...blocks.values(), ...unwanted.map((object) => ({ object }))];
    const follows = (node, other) => node.dependencies?.has(other.address);
    const planned = await this.#run(stack, nodes, follows, (ask, node) =>
      node.object ? this.#planRemoval(ask, node.object, plan) : this.#planBlock(ask, node, plan),
    );
    return planned ? plan : undefined;
  }

  /** Ctrl-C: nothing more starts, and what is under way is saved. */
  interrupt() {
    this.#phase.ended = true;
    void this.#phase.lifecycle.stop();
  }

  /**
   * kill -9: no further answer is saved. A remote backend saves now and then, so `unsaved` loses the whole apply. The
   * dead plugin keeps the old data folder, where nothing that it still does can matter.
   */
  kill({ unsaved = false } = {}) {
    const written = this.dataFolder;
    this.loseJournal();
    copyWhatIsThere(written, this.dataFolder);
    if (unsaved) this.state = this.#phase.stateAtStart;
    this.#phase.killed = true;
    this.interrupt();
  }

  loseJournal() {
    this.#folders++;
  }

  /** `terraform state rm` */
  forget(address) {
    this.state = this.state.filter((object) => object.address !== address);
  }

  #place(directory) {
    return { directory, dataFolder: this.dataFolder, backend: "test", environment: this.options.environment };
  }

  async #validate({ blocks, directory }) {
    const plugin = new Lifecycle(this.#place(directory));
    const validate = ({ form, attributes }) =>
      plugin.validate(
        form,
        evaluate(attributes, () => UNKNOWN),
      );
    const results = await Promise.all([...blocks.values()].map(validate));
    return results.flatMap(({ diagnostics }) => diagnostics);
  }

  /** Walks a graph with a new plugin. `ask` calls it, and ends the node if it answers with an error. */
  async #run({ directory }, nodes, follows, visit, stateAtStart = this.state) {
    const lifecycle = new Lifecycle(this.#place(directory));
    const prefetcher = new Prefetcher(this.#place(directory), {}, this.#cache.commandId);
    const phase = (this.#phase = { lifecycle, stateAtStart });
    this.state = stateAtStart;
    if (nodes.length === 0) return true;
    const ask = async (address, call, save = () => {}) => {
      const result = await call(lifecycle);
      if (phase.killed) throw HALT;
      this.diagnostics.push(...result.diagnostics.map((each) => ({ ...each, address })));
      const failed = result.diagnostics.some(({ severity }) => severity === "error");
      save(result.state, failed);
      if (failed) throw HALT;
      return result;
    };
    const options = { timing: this.options.timing, cache: this.#cache, wrapWire: prefetcher.wrap };
    if (await succeeded(ask("provider", (plugin) => plugin.configure(options)))) {
      await walk(nodes, follows, (node) => !phase.ended && succeeded(visit(ask, node)));
    }
    if (!phase.killed) await lifecycle.close().then(() => prefetcher.close());
    await lifecycle.stop();
    return !phase.ended && this.errors.length === 0;
  }

  async #refresh(ask, object, plan) {
    const { address, form } = object;
    const stored = await upgraded(ask, object);
    const { state: attributes } = await ask(address, (plugin) => plugin.read(form, stored));
    const refreshed = attributes ? { ...object, attributes } : undefined;
    if (refreshed) plan.refreshed.push(refreshed);
    return refreshed;
  }

  async #planRemoval(ask, stored, plan) {
    const object = await this.#refresh(ask, stored, plan);
    if (!object) return;
    const { address, form, attributes, deposed, createsFirst } = object;
    await ask(address, (plugin) => plugin.plan(form, attributes, null));
    plan.changes.push({ address, object, createsFirst: Boolean(deposed) || createsFirst });
  }

  async #planBlock(ask, block, plan) {
    const { address, form, createsFirst } = block;
    const stored = this.#current(address) ?? (await this.#import(ask, block));
    const object = stored && (await this.#refresh(ask, stored, plan));
    const config = evaluate(block.attributes, (other, name) => plan.values.get(other)[name]);
    const prior = object && !object.tainted ? object.attributes : null;
    const first = await ask(address, (plugin) => plugin.plan(form, prior, config));
    const forced = first.replace.some((name) => !isDeepStrictEqual(first.state[name], prior[name]));
    const { state: planned } = forced ? await ask(address, (plugin) => plugin.plan(form, null, config, prior)) : first;
    plan.values.set(address, planned);
    if (isDeepStrictEqual(planned, prior)) {
      Object.assign(object, { dependencies: block.dependencies, createsFirst });
      plan.unchanged.push({ address, block, object, unchanged: true });
      return this.#checkPostcondition(block, planned);
    }
    const replaces = Boolean(object) && (forced || !prior);
    plan.changes.push({ address, block, object, planned, replaces });
    if (replaces) plan.changes.push({ address, object, createsFirst });
  }

  async #import(ask, { address, form, dependencies, createsFirst, importId }) {
    if (!importId) return undefined;
    const { state } = await ask(address, (plugin) => plugin.import(form, importId));
    return { address, form, attributes: state, dependencies, createsFirst };
  }

  #apply(stack, { refreshed, changes, unchanged }) {
    const visit = (ask, change) => {
      // To check its postcondition, Terraform opens the state of a resource that does not change.
      if (change.unchanged) return upgraded(ask, change.object);
      return change.block ? this.#write(ask, change) : this.#delete(ask, change);
    };
    // Each object gets an id that outlasts the changes to it.
    for (const object of refreshed) object.id = Symbol();
    return this.#run(stack, [...changes, ...unchanged], changeFollows, visit, refreshed);
  }

  async #write(ask, { address, block, object, planned, replaces }) {
    const { form, dependencies, createsFirst } = block;
    const prior = object && !replaces ? await upgraded(ask, object) : null;
    const config = evaluate(block.attributes, (other, name) => this.#current(other).attributes[name]);
    const final = await ask(address, (plugin) => plugin.plan(form, prior, config));
    checkAgreement(planned, final.state, address);
    if (final.replace.length > 0) throw new Error(`${address} was planned as an update, and became a replacement.`);

    const save = (attributes, failed) => {
      if (holdsUnknown(attributes)) throw new Error(`${address} holds an unknown value after the apply.`);
      if (!failed) checkAgreement(final.state, attributes, address);
      if (!attributes) return;
      if (object) this.#revise(object, replaces ? { deposed: true } : null);
      const kept = prior && failed ? object.dependencies : dependencies;
      const tainted = failed && !prior;
      this.state = [...this.state, { address, form, attributes, dependencies: kept, createsFirst, tainted }];
    };
    const { state } = await ask(address, (plugin) => plugin.apply(form, prior, final.state), save);
    this.#checkPostcondition(block, state);
  }

  async #delete(ask, { address, object }) {
    const prior = await upgraded(ask, object);
    const save = (attributes, failed) => this.#revise(object, failed ? { attributes: attributes ?? prior } : null);
    await ask(address, (plugin) => plugin.apply(object.form, prior, null), save);
  }

  #checkPostcondition({ address }, { pending_operation_id, failure_reason }) {
    if (pending_operation_id === null && failure_reason === null) return;
    this.diagnostics.push({ severity: "error", summary: "Resource postcondition failed", detail: "", address });
    throw HALT;
  }

  #current(address) {
    return this.state.find((object) => object.address === address && !object.deposed);
  }

  /** Changes an object in state or, given null, drops it. */
  #revise({ id }, changes) {
    this.state = this.state.flatMap((each) => (each.id !== id ? each : changes ? { ...each, ...changes } : []));
  }
}

/** The plugin may be deleting files meanwhile. */
function copyWhatIsThere(from, to) {
  const files = existsSync(from) ? readdirSync(from, { recursive: true }) : [];
  for (const file of files.filter((name) => /\.json$|^cache\/./.test(name))) {
    try {
      cpSync(join(from, file), join(to, file));
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
    }
  }
}

/** Ends a node whose error is already reported. */
const HALT = Symbol("halt");

function succeeded(step) {
  return step.then(
    () => true,
    (error) => (error === HALT ? false : Promise.reject(error)),
  );
}

async function upgraded(ask, { address, form, attributes }) {
  return (await ask(address, (plugin) => plugin.upgrade(form, SCHEMA_VERSION, attributes))).state;
}
