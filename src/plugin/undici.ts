// What the plugin's bundle has in place of undici: the one dispatcher that the client uses, without fetch and the rest.
/* eslint-disable @typescript-eslint/no-require-imports -- undici has no types for its parts */
import { setFlagsFromString } from "node:v8";

export const EnvHttpProxyAgent = require("undici/lib/dispatcher/env-http-proxy-agent");
Object.assign(require("undici/lib/dispatcher/dispatcher").prototype, {
  request: require("undici/lib/api/api-request"),
  connect: require("undici/lib/api/api-connect"),
});

// Optimising its Wasm parser, or any JavaScript, takes more processor time from Terraform than it saves.
setFlagsFromString("--liftoff-only");
setFlagsFromString("--no-opt");
