import { HostClient } from "../../client/host-client";
import { Call, Resource } from "../../client/types";
import { formOf } from "../../forms/catalog";
import { identitiesOf } from "../../forms/identity";
import { formatImportId } from "../../forms/import-id";
import { Form, Spec } from "../../forms/types";
import { nameProblem, refuseAny, spaceProblem } from "../../forms/validate";
import { EXIT } from "../exit-codes";
import { json, print, table, tell } from "../output";
import { ask, connectToProject, HostFlags } from "../project/connect";
import { detailsOf, Report, reportOf } from "../report";

interface InspectReport extends Report {
  readonly spec: Spec;
  readonly outputs: Resource["outputs"];
  readonly importId: string;
}

export async function run(kind: string, name: string, flags: HostFlags & { json?: boolean }): Promise<void> {
  const form = formOf(kind);
  const client = await connectToProject(flags);
  const { origin, space, lane } = client.settings;
  if (space === undefined) throw new Error("There is no space to look in. Pass --space, or set TAKOFORM_SPACE.");
  refuseAny([nameProblem("The name", name), spaceProblem("The space", space)]);

  const resources = await ask(client, async (call) => (await search(client, form, space, name, call)).map(describe));
  if (flags.json) print(json({ resources }));
  else if (resources.length > 0) print(resources.map(render).join("\n\n"));
  if (resources.length > 0) return;
  const lanes = lane ? `lane ${lane.name}` : "any lane";
  tell(`${origin} has no ${kind} "${name}" in space "${space}" on ${lanes}. Check the name and the space.`);
  process.exitCode = EXIT.problemFound;
}

async function search(client: HostClient, form: Form, space: string, name: string, call: Call): Promise<Resource[]> {
  const lanes = await client.servedLanes();
  const possible = lanes.filter((lane) => lane.names.pattern.test(name) && lane.spaces.pattern.test(space));
  const found = possible.map(async (lane) => {
    const identities = identitiesOf(form, lane);
    const lacking = await Promise.all(identities.map((identity) => client.wire(lane).lacks(identity, {})));
    const identity = identities.find((_, index) => lacking[index].length === 0);
    return identity && client.wire(lane).read({ identity, space, name }, call);
  });
  return (await Promise.all(found)).filter((resource) => resource !== undefined);
}

function describe(resource: Resource): InspectReport {
  return { ...reportOf(resource), spec: resource.spec, outputs: resource.outputs, importId: formatImportId(resource) };
}

function render(found: InspectReport): string {
  const { kind, name, space, lane, uid = "", generation = "", ready, reason, spec, importId } = found;
  const rows = [
    ["Space", space],
    ["Lane", lane],
    ["UID", uid],
    ["Generation", generation],
    ["Ready", `${ready ? "yes" : "no"} (${reason})`],
    ["Details", detailsOf(found).join("\n")],
    ["Spec", json(spec)],
    ["Import id", importId],
  ];
  return `${kind} ${name}\n${table(rows.filter(([, value]) => value))}`;
}
