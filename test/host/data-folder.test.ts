import { fork } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startHost } from "../../src/host";
import { FakeRuntime, startTestHost } from "../support/host";
import { outcome, send, wireOf } from "./wire";

describe("a Host", () => {
  let host, journal;
  beforeEach(async () => {
    host = await startTestHost();
    journal = join(host.dataDir, "state.jsonl");
  });
  afterEach(() => host.close());

  test("refuses requests without its token, but for v2's discovery", async () => {
    const paths = ["/.well-known/takoform/v1beta1", "/apis/forms.takoform.com/v2/resources", "/store/blobs/0"];
    for (const Authorization of [undefined, "Bearer ", "Bearer wrong", host.token]) {
      const get = (path) => send(host, "GET", path, undefined, { Authorization });
      for (const path of paths) expect(outcome(await get(path))).toEqual([401, "unauthenticated"]);
      expect((await get("/.well-known/takoform/v2")).status).toBe(200);
    }
  });

  test("keeps the resources of a lane that it stops serving, and never calls them gone", async () => {
    const wire = wireOf(host, "v1beta1");
    await wire.make("SQLiteDatabase", "db");
    await host.restart({ lanes: ["v2"] });
    expect(outcome(await wire.read("SQLiteDatabase", "db"))).toEqual([404, undefined]);
    await host.restart({ lanes: undefined });
    expect((await wire.read("SQLiteDatabase", "db")).status).toBe(200);
  });

  test("keeps its folder private", () => {
    const modes = ["", "host.json", "state.jsonl"].map((name) => statSync(join(host.dataDir, name)).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });

  test("drops a write that was cut off, and refuses other damage", async () => {
    const wire = wireOf(host, "v2");
    await wire.make("ModuleWorker", "a");
    appendFileSync(journal, '[["resources","res_');
    await host.restart();
    await wire.make("ModuleWorker", "b");
    await host.restart();
    expect(host.contents().map(({ name }) => name)).toEqual(["a", "b"]);
    writeFileSync(journal, `?${readFileSync(journal, "utf8")}`);
    await expect(host.restart()).rejects.toThrow(/Line 1 .* is damaged/);
  });

  test("keeps its journal in proportion to what it holds", async () => {
    const wire = wireOf(host, "v2");
    await wire.deployed("api");
    const before = host.contents();
    const vars = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`V${index}`, "x".repeat(8000)]));
    for (let round = 0; round < 20; round++) {
      await wire.version("api", "large", { vars });
      await wire.delete("WorkerVersion", "large");
    }
    await host.restart();
    expect(host.contents()).toEqual(before);
    expect(statSync(journal).size).toBeLessThan(3 * 2 ** 20);
  });

  test("refuses a newer format", async () => {
    writeFileSync(join(host.dataDir, "host.json"), '{"format":2}');
    await expect(host.restart()).rejects.toThrow(/has format 2.*Upgrade/);
  });

  test("answers 503 while the runtime fails, and completes the change on a repeat", async () => {
    await host.configure({ log() {} });
    const create = await wireOf(host, "v1beta1").prepared("AtLeastOnceQueue", "q", { messageRetentionSeconds: 60 });
    host.runtime.apply = () => Promise.reject(new Error("down"));
    expect((await create()).body.error).toMatchObject({ code: "backend_unavailable", retryable: true });
    delete host.runtime.apply;
    expect([(await create()).status, host.runtime.plan.queues.length]).toEqual([201, 1]);
  });
});

describe("a data folder", () => {
  let dataDir, children;
  beforeEach(() => {
    dataDir = mkdtempSync(join(tmpdir(), "takoform-host-"));
    children = [];
  });
  afterEach(async () => {
    await Promise.all(children.map(kill));
    rmSync(dataDir, { recursive: true });
  });

  async function startChild(delayMs = 0) {
    const child = fork(join(__dirname, "child-host.ts"), [dataDir, String(delayMs)], { execArgv: ["--import", "tsx"] });
    children.push(child);
    return { child, ...(await once(child, "message"))[0] };
  }

  async function kill(child) {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }

  test("must not hold other files", async () => {
    writeFileSync(join(dataDir, "notes.txt"), "");
    await expect(startHost({ port: 0, dataDir, runtime: async () => new FakeRuntime() })).rejects.toThrow(
      /other files/,
    );
  });

  test("has one Host at a time, and takes the next as soon as that one dies", async () => {
    const first = await startChild();
    expect((await startChild()).error).toMatch(/Another Host is using/);
    await kill(first.child);
    expect((await startChild()).token).toBe(first.token);
  });

  test("has every acknowledged write and its replay after kill -9", async () => {
    const host = await startChild();
    const wire = wireOf(host, "v1beta1");
    const acknowledged = [];
    let count = 0;
    async function writeUntilKilled(goal) {
      while (acknowledged.length < goal) {
        const create = await wire.prepared("SQLiteDatabase", `db-${count++}`);
        acknowledged.push({ create, body: (await create()).body });
      }
      await kill(host.child);
    }
    for (const goal of [7, 30, 71]) {
      await Promise.allSettled([1, 2, 3, 4].map(() => writeUntilKilled(goal)));
      Object.assign(host, await startChild());
    }
    expect(acknowledged.length).toBeGreaterThanOrEqual(71);
    for (const { create, body } of acknowledged) {
      expect((await wire.read("SQLiteDatabase", body.metadata.name)).body).toEqual(body);
      expect((await create()).body).toEqual(body);
    }
  });

  test("finishes accepted Operations after kill -9", async () => {
    const host = await startChild(Infinity);
    const wires = [wireOf(host, "v1"), wireOf(host, "v2")];
    for (const wire of wires) expect((await wire.create("SQLiteDatabase", "db")).status).toBe(202);
    await kill(host.child);
    Object.assign(host, await startChild());
    for (const wire of wires) expect(await wire.isReady("SQLiteDatabase", "db")).toBe(true);
  });
});
