import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { discover, failure } from "./formref";
import { ok, startScript } from "./script";
import { addressOf, BASE, operation, problem, startV2 } from "./v2";

let host;

afterEach(() => host?.close());

/** The error that a client gives when its poll of an Operation gets this answer. */
async function errorFor(lane, answer) {
  host = lane === "v2" ? await startV2() : await startScript(lane);
  host.on("GET", `${lane === "v2" ? BASE : discover(host, lane)}/operations/op_create`, answer);
  const address = {
    ...addressOf("ModuleWorker", "app"),
    identity: defaultIdentity(formOf("ModuleWorker"), laneOf(lane)),
  };
  const poll = host.client.wire(laneOf(lane)).poll(address, "op_create", host.call);
  return poll.then(
    ({ error }) => error,
    (error) => error,
  );
}

const refusal = (details) => ({ ...failure(400, "invalid_argument").json.error, details });
const failed = (error) => ok({ id: "op_create", done: true, error });

describe.each(["v1alpha3", "v1beta1", "v1"])("on %s, error.details", (lane) => {
  test.each([
    [{ pointer: "/worker" }, 'No. (details: {"pointer":"/worker"})\n'],
    [["a", "b"], 'No. (details: ["a","b"])\n'],
    [{}, "No.\n"],
    [null, "No.\n"],
  ])("of %j is shown as %j", async (details, shown) => {
    expect((await errorFor(lane, { status: 400, json: { error: refusal(details) } })).message).toContain(shown);
  });

  test("of a failed Operation is shown, without the token", async () => {
    const { message } = await errorFor(lane, failed(refusal({ header: "Bearer credential" })));

    expect(host.client.safeMessage(message)).toContain('(details: {"header":"Bearer (hidden)"})');
  });
});

test.each(["forbidden", "not_your_organization"])("a 403 with the code %s suggests the space", async (code) => {
  expect((await errorFor("v2", problem(403, code))).message).toMatch(/HTTP 403.*\nCheck the space, in TAKOFORM_SPACE/);
});

test.each([
  ["v1beta1", "its usual code", failure(402, "insufficient_funds")],
  ["v1", "an unknown code", failure(402, "wallet_empty")],
  ["v1alpha3", "a code that has another repair", failure(402, "invalid_argument")],
  ["v1beta1", "a failed Operation", failed({ ...refusal(), code: "insufficient_funds" })],
  ["v2", "an unknown code", problem(402, "wallet_empty")],
  [
    "v2",
    "a failed Operation",
    ok(operation("create", "failed", { error: { code: "payment_required", message: "No." } })),
  ],
  ["v2", "a gateway's page", { status: 402 }],
])("on %s, a demand for payment by %s advises paying, not another deploy", async (lane, _, answer) => {
  const { message } = await errorFor(lane, answer);

  expect(message).toContain("Add funds");
  expect(message).not.toMatch(/again/);
  expect(host.unscripted).toEqual([]);
});
