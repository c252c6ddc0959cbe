// What the plugin's bundle has in place of undici: the one dispatcher that the client uses, without fetch and the rest.
/* eslint-disable @typescript-eslint/no-require-imports -- undici has no types for its parts */
import { setFlagsFromString } from "node:v8";

export const EnvHttpProxyAgent = require("undici/lib/dispatcher/env-http-proxy-agent");
Object.assign(require("undici/lib/dispatcher/dispatcher").prototype, {
  request: require("undici/lib/api/api-request"),
  connect: require("undici/lib/api/api-connect"),
});

// Optimising its Wasm parser takes more processor time than it saves. So does optimising JavaScript, in a short command.
const SHORT_COMMAND_MS = 10_000;
setFlagsFromString("--liftoff-only");
setFlagsFromString("--no-opt");
setTimeout(() => setFlagsFromString("--opt"), SHORT_COMMAND_MS).unref();
