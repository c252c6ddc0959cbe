import { HostClient } from "../../client/host-client";
import { HostOptions, resolveSettings } from "../../client/settings";
import { Call } from "../../client/types";
import { savedToken } from "../../machine/tokens";
import { templateText } from "../../staging/templates";
import { messageOf } from "../output";
import { inProject, loadStacks, SynthFlags } from "./app";
import { Block, takoformProviders } from "./stack";

export interface HostFlags extends SynthFlags {
  readonly endpoint?: string;
  readonly space?: string;
  readonly lane?: string;
  readonly stack?: string;
}

/** A flag comes before the provider block, and the block before the environment. */
export function connect(provider: Block, flags: HostFlags): HostClient {
  if (!flags.endpoint && provider.endpoint && literal(provider.endpoint) === undefined) {
    throw new Error(`The provider's endpoint is ${provider.endpoint}, which only a deploy works out. Pass --endpoint.`);
  }
  // The block's token is for the block's Host alone.
  const own = flags.endpoint ? {} : provider;
  const token = own.token_id ? savedToken(String(own.token_id)) : undefined;
  const options: HostOptions = {
    endpoint: flags.endpoint ?? literal(provider.endpoint),
    space: flags.space ?? literal(provider.space),
    hostApi: flags.lane ?? literal(provider.host_api),
    token,
    tokenFromEnv: literal(own.token_from_env),
    tokenMissing: !token && (own.token_id ?? own.token) !== undefined,
    artifactStore: literal(provider.artifact_store),
    artifactPublicUrl: literal(provider.artifact_public_url),
  };
  return new HostClient(resolveSettings(options, process.env));
}

/** Connects to the Host of the project's default provider. With --endpoint alone, or outside a project, to any. */
export async function connectToProject(flags: HostFlags): Promise<HostClient> {
  if (!flags.stack && (flags.endpoint || !inProject())) return connect({}, flags);
  const stacks = await loadStacks(flags.stack ? [flags.stack] : [], flags);
  const providers = stacks.flatMap<Block>(({ config }) => {
    const blocks = takoformProviders(config);
    return blocks.find(({ alias }) => !alias) ?? blocks.slice(0, 1);
  });
  const distinct = new Set(providers.map(({ endpoint, space, host_api }) => [endpoint, space, host_api].join()));
  if (distinct.size > 1) {
    const names = stacks.map(({ name }) => name).join(", ");
    throw new Error(`The stacks' providers differ. Choose one of ${names} with --stack, or pass --endpoint.`);
  }
  return connect(providers[0] ?? {}, flags);
}

/** Asks a Host something and hangs up. What comes back, answer or error, has been through `safeText`. */
export async function ask<T>(client: HostClient, question: (call: Call) => Promise<T>): Promise<T> {
  const safe = (_: string, value: unknown) => (typeof value === "string" ? client.safeText(value) : value);
  try {
    return JSON.parse(JSON.stringify(await question({ signal: client.signal }), safe)) as T;
  } catch (error) {
    throw new Error(client.safeMessage(messageOf(error)));
  } finally {
    await client.stop();
  }
}

function literal(value: unknown): string | undefined {
  return typeof value === "string" ? templateText(value) : undefined;
}
