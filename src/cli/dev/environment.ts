import { LocalHost } from "../../host";

/** Settings that could point the engine or the plugin at a real Host, store, backend or workspace. */
const REDIRECTING = /^(TAKOFORM|TF|TOFU)_/i;
const HARMLESS = /^TF_(VAR_|LOG|TOKEN_|PLUGIN_CACHE_|CLI_CONFIG_FILE$)/i;

/** What the app is told. Unless the user pins a lane it is v2, the only one that carries secret values. */
export function appSettings(): NodeJS.ProcessEnv {
  return { TAKOFORM_DEV: "1", TAKOFORM_HOST_API: process.env.TAKOFORM_HOST_API?.trim() || "v2" };
}

/** The user's environment, which holds the secrets, with the local Host as the only place to deploy to. */
export function engineEnvironment(host: LocalHost): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name) || HARMLESS.test(name));
  return { ...Object.fromEntries(kept), ...appSettings(), ...host.env };
}
