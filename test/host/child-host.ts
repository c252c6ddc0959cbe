import { startHost } from "../../src/host";
import { FakeRuntime } from "../support/host";

const [dataDir, delay] = process.argv.slice(2);

startHost({ port: 0, dataDir, operationDelayMs: Number(delay), runtime: async () => new FakeRuntime() }).then(
  ({ endpoint, token }) => process.send({ endpoint, token }),
  ({ message }) => process.send({ error: message }),
);
