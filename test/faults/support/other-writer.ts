import { HostClient } from "../../../src/client/host-client";
import { resolveSettings } from "../../../src/client/settings";
import { formOf } from "../../../src/forms/catalog";
import { defaultIdentity } from "../../../src/forms/identity";

/** Somebody else, who uses the same space. Each act says whether it could be done. */
export class OtherWriter {
  /** What it has made, as the Host listed it then. */
  owned = [];
  /** The uids that it has deleted. */
  deleted = new Set();

  constructor(host, lane, timing) {
    this.host = host;
    this.connect = () => new HostClient(resolveSettings({ hostApi: lane }, host.env), timing);
  }

  find(name) {
    return this.host.contents().find((resource) => resource.name === name);
  }

  async delete(name) {
    const found = this.find(name);
    if (!found) return false;
    this.deleted.add(found.uid);
    this.owned = this.owned.filter(({ uid }) => uid !== found.uid);
    await this.host.remove(found.kind, name);
    return true;
  }

  /** Puts its own resource under the name, as like `model` as can be, in place of any that is there. */
  async recreate(model) {
    await this.delete(model.name);
    return this.#create(model);
  }

  /** Gives a cron trigger another schedule, or sends a deployment's traffic to a version of its own. */
  async change(name) {
    const found = this.find(name);
    if (found?.kind === "WorkerCronTrigger") return this.#update(found, { cron: "59 23 * * *" });
    if (found?.kind !== "WorkerDeployment") return false;
    const version = this.find(found.spec.versions[0].workerVersion);
    const bundle = version && this.find(version.spec.bundle);
    const spec = { ...version?.spec, bundle: "their-bundle", sqliteBindings: [] };
    return (
      bundle !== undefined &&
      (await this.#create({ ...bundle, name: "their-bundle" })) &&
      (await this.#create({ ...version, name: "their-version", spec })) &&
      this.#update(found, { versions: [{ workerVersion: "their-version", weight: 10000 }] })
    );
  }

  /** Whether our migrations have run on a database of its own. */
  get wasMigrated() {
    return this.owned.some(({ uid }) => this.host.runtime.ledgers.has(uid));
  }

  /** Takes away all that it has made. */
  async leave() {
    for (const { name } of this.owned) await this.delete(name);
  }

  async #create({ kind, name, spec }) {
    const made = await this.#mutate(kind, name, async (wire, address, call) =>
      wire.create(address, await wire.prepareCreate({ ...address, spec }, call), call),
    );
    const found = this.find(name);
    if (made && found?.uid === made) this.owned.push(found);
    return made !== undefined;
  }

  async #update({ kind, name, uid, generation, spec }, changes) {
    const changed = await this.#mutate(kind, name, (wire, address, call) =>
      wire.update({ ...address, uid, generation: String(generation) }, { ...spec, ...changes }, call),
    );
    this.owned = this.owned.map((each) => (each.uid === uid ? (this.find(name) ?? each) : each));
    return changed !== undefined;
  }

  /** Gives the resource's uid, or nothing if the Host refuses, as it does when what the resource needs is missing. */
  async #mutate(kind, name, send) {
    const client = this.connect();
    const call = { signal: client.signal };
    try {
      const address = { identity: defaultIdentity(formOf(kind), client.settings.lane), space: this.host.space, name };
      const started = await send(client.wire(address.identity.lane), address, call).catch(() => undefined);
      const end = started && (await client.wait(address, { ...started, retryAfterMs: 0 }, call));
      return end?.resource?.uid ?? end?.uid;
    } finally {
      await client.stop();
    }
  }
}
