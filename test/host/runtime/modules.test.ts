import { RuntimeRefusal } from "../../../src/host/runtime-contract";
import { answering, useHost } from "./harness";

const host = useHost();
const inspect = (files) => host.runtime.inspect(host.artifact(files));

/** A module whose one export, `f`, returns 42. */
const WASM = Buffer.from("0061736d010000000105016000017f03020100070501016600000a06010400412a0b", "hex");

test("inspect lists the handlers and classes", async () => {
  const code = "export class Room {}; export const n = 1; export default { fetch() {}, queue() {}, scheduled: 1 };";
  expect(await inspect({ "index.js": code })).toEqual({ handlers: ["fetch", "queue"], classes: ["Room"] });
});

test.each([
  [
    "a syntax error",
    { "index.js": 'import "./lib/a.js";', "lib/a.js": "\n\nlet = = 1;" },
    /SyntaxError.*lib\/a\.js:3/s,
  ],
  ["a throw", { "index.js": '\nthrow new Error("boom");' }, /boom.*index\.js:2/s],
  ["a missing import", { "index.js": 'import "./gone.js";' }, /gone\.js.*index\.js/s],
  ["an import of a source map", { "index.js": 'import "./a.map";', "a.map": "{}" }, /a\.map/],
  ["no default export", { "index.js": "export const a = 1;" }, /default export must be an object/],
  ["bad Wasm", { "index.js": answering(""), "a.wasm": "no" }, /a\.wasm does not load/],
  ["text that is not UTF-8", { "index.js": answering(""), "a.txt": Buffer.of(0xff) }, /a\.txt does not load/],
])("inspect refuses %s, and says where", async (_, files, message) => {
  const error = await inspect(files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RuntimeRefusal);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("takoform:");
});

test("text, binary, Wasm and dynamic imports load, relative to their importer or the root", async () => {
  const main = `import text from "../a.txt"; import data from "/data/b.bin"; import wasm from "./c.wasm";
    export default { async fetch() {
      const answer = new WebAssembly.Instance(wasm).exports.f();
      return Response.json([text, [...new Uint8Array(data)], answer, (await import("./é 100%.js")).default]); } };`;
  const files = {
    "src/main.js": main,
    "a.txt": "héllo",
    "data/b.bin": Buffer.of(0, 255),
    "src/c.wasm": WASM,
    "src/é 100%.js": "export default 7;",
    "src/main.js.map": "{}",
  };
  await host.deploy("api", host.version(files));
  expect(JSON.parse((await host.fetch("api")).text)).toEqual(["héllo", [0, 255], 42, 7]);
});

test("env holds exactly the declared names, and a binding exactly its methods", async () => {
  const vars = { "a.b": { list: [1, null] }, SECRET: "s" };
  const probe = `return [Object.keys(env), env["a.b"], Object.keys(env.JOBS)]`;
  expect(await host.run(probe, { JOBS: ["AtLeastOnceQueue", "jobs"] }, vars)).toEqual([
    ["a.b", "SECRET", "JOBS"],
    { list: [1, null] },
    ["send", "sendBatch"],
  ]);
});

test("a call on an actor or a workflow says that it is not run", async () => {
  const bindings = { ROOMS: ["ActorNamespace", "rooms"], FLOW: ["DurableWorkflow", "flow"] };
  await expect(host.run(`env.ROOMS.idFromName("a")`, bindings)).rejects.toThrow(/ActorNamespace, but does not run/);
  await expect(host.run(`await env.FLOW.create({})`, bindings)).rejects.toThrow(/DurableWorkflow, but does not run/);
});

test("a version is loaded only when a request needs it", async () => {
  const names = Array.from({ length: 400 }, (_, index) => `w${index}`);
  const code = `console.log("loaded"); ${answering("ok")}`;
  await host.apply({
    workers: names.map((name) => ({ uid: name, name, versions: [host.version(code)] })),
    routes: names.map((name) => ({ hostname: `${name}.localhost`, worker: name })),
  });
  expect((await host.fetch("w399")).text).toBe("ok");
  expect(names.slice(0, -1).flatMap((name) => host.printed(name))).toEqual([]);
});
