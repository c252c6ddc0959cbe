import { isRefusal } from "../../client/errors";
import { HostClient } from "../../client/host-client";
import { HostSettings, storeCredentials } from "../../client/settings";
import { Call } from "../../client/types";
import { FORMS } from "../../forms/catalog";
import { identitiesOf } from "../../forms/identity";
import { LANES } from "../../forms/lanes";
import { Identity, Lane } from "../../forms/types";
import { refuseAny, spaceProblem } from "../../forms/validate";
import { ask, connectToProject, HostFlags } from "../project/connect";
import { Check, check, failed, failure, Finding, ok, warning } from "./check";

export async function checkHost(flags: HostFlags): Promise<Check[]> {
  try {
    const client = await connectToProject(flags);
    return await ask(client, (call) => runChecks(client, call));
  } catch (error) {
    return [failure("endpoint", error)];
  }
}

async function runChecks(client: HostClient, call: Call): Promise<Check[]> {
  const { settings } = client;
  const endpoint = { name: "endpoint", ...ok(settings.origin) };
  let lanes: Lane[];
  let supported: Identity[];
  try {
    lanes = await client.servedLanes(LANES);
    supported = await supportedForms(client, await laneInUse(client, lanes));
  } catch (error) {
    if (isRefusal(error, "denied")) return [endpoint, failure("token", error)];
    throw error;
  }
  const lane = await laneInUse(client, lanes);
  return Promise.all([
    endpoint,
    check("token", () => checkToken(client, supported, call)),
    check("space", () => checkSpace(settings, lane)),
    check("lanes", () => checkLanes(lanes, settings.lane ?? lane)),
    check("forms", () => checkForms(supported, lane)),
    ...(lane.wire === "v2" ? [check("artifacts", () => checkStore(settings))] : []),
  ]);
}

/** The lane of a new stack. If the Host lacks the pinned one, the other checks go on with one that it serves. */
async function laneInUse(client: HostClient, served: Lane[]): Promise<Lane> {
  const { lane } = client.settings;
  return lane && !served.includes(lane) ? served[0] : client.newestLane();
}

async function supportedForms(client: HostClient, lane: Lane): Promise<Identity[]> {
  const identities = FORMS.flatMap((form) => identitiesOf(form, lane));
  const lacking = await Promise.all(identities.map((identity) => client.wire(lane).lacks(identity, {})));
  return identities.filter((_, index) => lacking[index].length === 0);
}

/** Tests the token by reading a resource, which need not exist. A Host may serve its support routes with no token. */
async function checkToken(client: HostClient, [identity]: Identity[], call: Call): Promise<Finding> {
  const { space, token } = client.settings;
  if (!identity || space === undefined || spaceProblem("", space, identity.lane)) {
    return warning("The token was not tried, since that needs a space and a supported Form.");
  }
  await client.wire(identity.lane).read({ identity, space, name: "takoform-doctor" }, call);
  return ok(token ? "The Host accepts the token" : "No token is set, and the Host reads without one");
}

function checkSpace({ space }: HostSettings, lane: Lane): Finding {
  if (space === undefined) return warning("No space is set. Set TAKOFORM_SPACE, or space on TakoformProvider.");
  refuseAny([spaceProblem("The space", space, lane)]);
  return ok(space);
}

function checkLanes(served: Lane[], wanted: Lane): Finding {
  const names = served.map(({ name }) => name).join(", ");
  if (served.includes(wanted)) return ok(`${names}; a new stack takes ${wanted.name}`);
  return failed(`The Host does not serve ${wanted.name}. Set hostApi or TAKOFORM_HOST_API to one of ${names}.`);
}

function checkForms(supported: Identity[], lane: Lane): Finding {
  const lacking = Object.keys(lane.forms).filter((kind) => !supported.some(({ form }) => form.kind === kind));
  if (lacking.length === 0) return ok(`All ${Object.keys(lane.forms).length} Forms of ${lane.name}`);
  const verdict = supported.length > 0 ? warning : failed;
  return verdict(`On ${lane.name} the Host lacks ${lacking.join(", ")}. A stack that uses one cannot deploy there.`);
}

function checkStore({ store, origin }: HostSettings): Finding {
  if (!store) {
    return failed(
      "v2 has no upload route. Set TAKOFORM_ARTIFACT_STORE to an S3-compatible bucket, " +
        'or TAKOFORM_ARTIFACT_PUBLIC_URL to where the output of "takoform artifacts export" is served.',
    );
  }
  if (!store.url) return ok(`Exported artifacts are expected at ${store.publicUrl}`);
  if (new URL(store.url).origin === origin) return ok(`Published to ${store.url}`);
  storeCredentials(store);
  return ok(`Published to ${store.url} with the key in ${store.keyPrefix}_ACCESS_KEY_ID`);
}
