import { HostClient } from "../../../src/client/host-client";
import { resolveSettings } from "../../../src/client/settings";
import { formOf } from "../../../src/forms/catalog";
import { defaultIdentity } from "../../../src/forms/identity";
import { startTestHost } from "../../support/host";
import { run, succeeds } from "../../support/programs";
import { Project } from "../../support/project";
import { startProxy, throughProxy } from "../../support/proxy";
import { EXTERNAL, startTarget } from "../../support/target";
import { synthesise } from "./stack";
import { until } from "../../support/until";

/** The real engine, deploying through a proxy to the local Host or to the one that the environment names. */
export class Bench {
  /** By name, the kind of each resource that was ever sent to the Host. */
  #sent = new Map();
  /** For each fault that has yet to strike, which request it waits for and what it does. */
  #faults = [];
  #unanswered;

  static async start({ lane, operations }) {
    const host = await (EXTERNAL ? startTarget() : startTestHost({ operationDelayMs: operations ? 20 : 0 }));
    const proxy = await startProxy(host.env.TAKOFORM_ENDPOINT);
    const project = new Project(throughProxy(host, proxy, lane));
    project.env.TMPDIR = project.dir; // A plugin that is killed leaves its folder there.
    const bench = Object.assign(new Bench(), { host, proxy, project, lane });
    proxy.intercept = (exchange) => bench.#intercept(exchange, EXTERNAL && operations);
    return bench;
  }

  synth(edition) {
    synthesise(this.project, edition);
  }

  /** Has a fault strike the next request that creates, updates or deletes a resource of this kind. */
  strikeAt(kind, strike) {
    return new Promise((resolve) => {
      this.#faults.push({ kind, strike: (exchange) => Promise.resolve(strike(exchange)).finally(resolve) });
    });
  }

  /** Starts an apply, and resolves once the Host has acted on a request about this kind. That request gets no reply. */
  async applyUntil(kind, ...args) {
    await succeeds(this.project.tf("version"));
    const acted = this.strikeAt(kind, async (exchange) => {
      this.#unanswered = { ...this.#subjectOf(exchange), reply: await exchange.forward() };
    });
    const running = this.project.startEngine("apply", "-auto-approve", ...args);
    await Promise.race([acted, running.done.then(({ text }) => Promise.reject(new Error(text)))]);
    return running;
  }

  /** Sees through any Operation that the request without a reply began. The reference host runs one only when polled. */
  async finishUnanswered() {
    const { kind, name, reply } = this.#unanswered;
    if (reply.status !== 202) return;
    const json = JSON.parse(reply.body);
    await this.#direct(async (client) => {
      const { address, call } = await locate(client, kind, name);
      await client.wait(address, { state: "pending", operation: (json.operation ?? json).id }, call);
    });
  }

  /** The uid of each resource on the Host. Not every Host can list, so this reads each name that was ever sent. */
  contents() {
    return this.#direct(async (client) => {
      const found = [];
      for (const [name, kind] of this.#sent) {
        const { wire, address, call } = await locate(client, kind, name);
        const resource = await wire.read(address, call);
        if (resource) found.push([name, resource.uid]);
      }
      return Object.fromEntries(found);
    });
  }

  /** Somebody else deletes a resource that has an empty spec, and makes their own under its name. Gives its uid. */
  recreate(kind, name) {
    return this.#direct(async (client) => {
      const { wire, address, call } = await locate(client, kind, name);
      await client.wait(address, await wire.delete(await wire.read(address, call), call), call);
      const request = await wire.prepareCreate({ ...address, spec: {} }, call);
      return (await client.wait(address, await wire.create(address, request, call), call)).resource.uid;
    });
  }

  async close() {
    this.project.remove();
    await this.proxy.close();
    await this.host.close();
  }

  async #direct(task) {
    const client = new HostClient(resolveSettings({ hostApi: this.lane }, this.host.env));
    return task(client).finally(() => client.stop());
  }

  #intercept(exchange, askForOperation) {
    const { kind, name } = this.#subjectOf(exchange);
    if (!kind) return exchange.forward();
    this.#sent.set(name, kind);
    const headers = { ...exchange.headers, ...(askForOperation && { "takoform-conformance-probe": "async" }) };
    const forward = () => exchange.forward({ headers });
    const index = this.#faults.findIndex((fault) => fault.kind === kind);
    return index < 0 ? forward() : this.#faults.splice(index, 1)[0].strike({ ...exchange, forward });
  }

  /** The resource that a request changes, if it changes one. */
  #subjectOf({ method, path, body }) {
    const rest = method === "GET" ? undefined : /\/resources(?!\/prepare)([^?]*)/.exec(path)?.[1];
    if (rest === undefined) return {};
    const [name, kind] = rest.split("/").reverse();
    if (kind) return { kind, name };
    if (name) return this.host.contents().find(({ uid }) => uid === name) ?? {};
    const sent = JSON.parse(body);
    return { kind: sent.form.split("/").at(-3), name: sent.name };
  }
}

async function locate(client, kind, name) {
  const address = { identity: defaultIdentity(formOf(kind), client.settings.lane), space: client.settings.space, name };
  return { address, wire: client.wire(address.identity.lane), call: { signal: client.signal } };
}

/** The ids of the live processes that an engine has started. */
export async function pluginsOf({ child }) {
  const { stdout } = await succeeds(run("ps", ["-A", "-o", "pid=,pgid=,stat="]));
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
  const live = rows.filter(([pid, group, state]) => +group === child.pid && +pid !== child.pid && state[0] !== "Z");
  return live.map(([pid]) => Number(pid));
}

export function pluginsEnd(engine) {
  return until(async () => (await pluginsOf(engine)).length === 0, "the plugin to end", 5000);
}
