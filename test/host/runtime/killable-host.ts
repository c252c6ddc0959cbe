// Run as a child process: serves the plan in a file, and prints its port.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { startRuntime } from "../../../src/host/runtime";

const [dataDir, planFile] = process.argv.slice(2);

startRuntime({ dataDir, log() {} }).then(async (runtime) => {
  await runtime.apply(JSON.parse(readFileSync(planFile, "utf8")));
  const server = createServer((request, response) => runtime.serve(request, response));
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
});
