import { createHmac } from "node:crypto";
import { formOf } from "../../forms/catalog";
import { Config } from "../project/stack";

/**
 * Sets each secret's version label to a keyed hash of its value, so that a new value is deployed without the user
 * having to change the label.
 */
export function labelSecrets({ resource }: Config, environment: NodeJS.ProcessEnv, key: string): void {
  for (const version of Object.values(resource?.[formOf("WorkerVersion").terraformType] ?? {})) {
    const names = version.required_sensitive_vars;
    if (!Array.isArray(names)) continue;
    const variables = (version.secret_variables ?? {}) as Record<string, string>;
    const label = (name: string) =>
      createHmac("sha256", key)
        .update(environment[variables[name] ?? name] ?? "")
        .digest("hex");
    version.secret_versions = Object.fromEntries(names.map((name: string) => [name, label(name)]));
  }
}
