import { IncarnationError } from "../../client/errors";
import { HostClient } from "../../client/host-client";
import { Call } from "../../client/types";
import { addressOf } from "../../lifecycle/state";
import { text } from "../../lifecycle/values";
import { Engine } from "../engine";
import { EXIT } from "../exit-codes";
import { json, print, table } from "../output";
import { loadStacks } from "../project/app";
import { ask, connect, HostFlags } from "../project/connect";
import { Stack, takoformProviders } from "../project/stack";
import { Recorded, recordedResources } from "../project/state";
import { addressFields, detailsOf, Report, reportOf } from "../report";

interface StackStatus {
  readonly name: string;
  readonly resources: (Report & { readonly constructPath?: string })[];
}

export async function run(names: string[], flags: HostFlags & { json?: boolean }): Promise<void> {
  const [all, engine] = await Promise.all([loadStacks(names, flags), Engine.find()]);
  const stacks: StackStatus[] = [];
  for (const stack of all.filter(({ config }) => takoformProviders(config).length > 0)) {
    stacks.push(await statusOf(stack, await recordedResources(engine, stack), flags));
  }
  print(flags.json ? json({ stacks }) : stacks.map(render).join("\n\n") || "No stack has a TakoformProvider.");
  if (stacks.some(({ resources }) => resources.some(({ ready }) => !ready))) process.exitCode = EXIT.problemFound;
}

async function statusOf({ name, config }: Stack, recorded: Recorded[], flags: HostFlags): Promise<StackStatus> {
  const resources: StackStatus["resources"] = [];
  for (const alias of new Set(recorded.map((each) => each.alias))) {
    const provider = takoformProviders(config).find((block) => block.alias === alias);
    if (!provider) throw new Error(`State uses the provider ${alias ?? "with no alias"}. Put it back in ${name}.`);
    const client = connect(provider, flags);
    const read = async (each: Recorded, call: Call) => ({
      constructPath: text(each.state.construct_path),
      ...(await liveReport(client, each, call)),
    });
    const own = recorded.filter((each) => each.alias === alias);
    resources.push(...(await ask(client, (call) => Promise.all(own.map((each) => read(each, call))))));
  }
  return { name, resources };
}

async function liveReport(client: HostClient, { form, state }: Recorded, call: Call): Promise<Report> {
  const address = addressOf(form, state);
  const wire = client.wire(address.identity.lane);
  const live = await wire.read(address, call);
  // Before v2, a resource on the Host does not show its pending Operation, so take the id from state.
  const operation = live?.pendingOperation ? undefined : text(state.pending_operation_id);
  const running = operation && (await wire.poll(address, operation, call)).state === "pending";
  const pending = running ? { pendingOperation: operation } : {};
  const notReady = (reason: string, message?: string) => ({ ...addressFields(address), ready: false, reason, message });

  if (!live && running) return { ...notReady("Pending"), ...pending };
  if (!live) return notReady("Missing", "The Host does not have this resource. Deploy again.");
  if (address.uid && live.uid !== address.uid)
    return notReady("Replaced", new IncarnationError(address.uid, live).message);
  return { ...reportOf(live), ...pending };
}

function render({ name, resources }: StackStatus): string {
  if (resources.length === 0)
    return `Stack ${name} has nothing deployed. "cdktf deploy" deploys it; what "takoform dev" runs is not shown here.`;
  const rows = resources.map((each) => [
    each.kind,
    each.name,
    each.ready ? "yes" : "no",
    each.reason,
    detailsOf(each).join("\n"),
  ]);
  return `Stack ${name}\n${table([["KIND", "NAME", "READY", "REASON", "DETAILS"], ...rows])}`;
}
