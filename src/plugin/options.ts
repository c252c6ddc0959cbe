import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { SessionOptions } from "../lifecycle/session";
import { State, text } from "../lifecycle/values";
import { savedToken } from "../machine/tokens";

type Surroundings = Pick<SessionOptions, "directory" | "dataFolder" | "environment">;

/** What a provider block says. */
export function settingsOf(config: State): Omit<SessionOptions, keyof Surroundings> {
  const tokenId = text(config.token_id);
  return {
    endpoint: text(config.endpoint),
    space: text(config.space),
    token: text(config.token) ?? (tokenId && savedToken(tokenId)),
    hostApi: text(config.host_api),
    artifactStore: text(config.artifact_store),
    artifactPublicUrl: text(config.artifact_public_url),
    offerings: (config.offerings ?? undefined) as Record<string, string> | undefined,
  };
}

/** What Terraform's process says of where it keeps things. */
export function surroundings(): Surroundings {
  const data = resolve(process.env.TF_DATA_DIR || ".terraform");
  const dataFolder = join(data, "takoform", encodeURIComponent(workspace(data)));
  return { directory: process.cwd(), dataFolder, environment: process.env };
}

/** Each workspace has its own state, so none may take up what another one began. */
function workspace(data: string): string {
  const selected = join(data, "environment");
  return process.env.TF_WORKSPACE || (existsSync(selected) && readFileSync(selected, "utf8").trim()) || "default";
}
