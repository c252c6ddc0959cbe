import { resolveSettings } from "../../../src/client/settings";
import { MAX_REPLY_BYTES } from "../../../src/client/transport";
import { MAX_JSON_DEPTH } from "../../../src/forms/json";
import { editingAnswers, startProxy } from "../../support/proxy";
import { refusal } from "../support/faults";
import { FIRST } from "../support/stack";
import { World } from "../support/world";

const BARE = { ...FIRST, bare: true };
const INVALID = { formref: "invalid_argument", v2: "invalid_spec" };

test.each(["http://host.example", "http://127.0.0.1.example", "http://localhost.example"])(
  "plain HTTP to %s is refused",
  (endpoint) => expect(() => resolveSettings({ endpoint }, {})).toThrow("only allowed on loopback"),
);

test.each(["http://127.0.0.1:1", "http://localhost:1", "http://[::1]:1", "https://host.example"])(
  "%s may be sent the token",
  (endpoint) => expect(resolveSettings({ endpoint }, {}).origin).toBe(endpoint),
);

describe.each(["v1beta1", "v2"])("on %s", (lane) => {
  let world, elsewhere;
  beforeAll(async () => {
    world = await World.start({ lane });
    elsewhere = await startProxy(world.host.endpoint);
  });
  afterAll(async () => {
    await elsewhere.close();
    await world.close();
  });
  beforeEach(() => world.reset(BARE));

  /** The text of a refresh that must fail, keep state, and send nothing to the other origin. */
  async function refused(intercept) {
    const { state } = world.terraform;
    expect(await world.deploy(BARE, { intercept })).toBe(false);
    expect(world.terraform.state).toBe(state);
    expect(elsewhere.requests).toEqual([]);
    return world.terraform.errors.map(({ summary, detail }) => `${summary}\n${detail}`).join("\n");
  }

  const onRead = (answer) => (exchange, point) => (point.subject ? answer(exchange) : exchange.forward());

  test.each([301, 302, 307, 308])("a %i redirect is not followed", async (status) => {
    const text = await refused(({ path }) => ({ status, headers: { location: elsewhere.endpoint + path } }));
    expect(text).toContain("a redirect, which is never followed");
  });

  test("another origin in discovery is refused", async () => {
    const text = await refused(async ({ forward }) => {
      const reply = await forward();
      return { ...reply, body: reply.body.toString().replaceAll(world.proxy.endpoint, elsewhere.endpoint) };
    });
    expect(text).toContain(`discovery names ${elsewhere.endpoint}`);
  });

  test.each([
    ["oversized", `"${"x".repeat(MAX_REPLY_BYTES)}"`, `larger than ${MAX_REPLY_BYTES} bytes`],
    ["too deep", "[".repeat(MAX_JSON_DEPTH + 1) + "]".repeat(MAX_JSON_DEPTH + 1), `${MAX_JSON_DEPTH} levels`],
    ["a million levels deep", "[".repeat(1e6) + "]".repeat(1e6), `${MAX_JSON_DEPTH} levels`],
    ["a duplicate member", '{"spec":{},"sp\\u0065c":{}}', "appears twice"],
    ["not JSON", "<html>", "not valid JSON"],
    ["not UTF-8", Buffer.from('"\xff"', "latin1"), "not valid JSON"],
    ["empty", "", "in a resource"],
    ["of another shape", "[]", "in a resource"],
  ])("a reply that is %s is refused at once", async (_, body, reason) => {
    const text = await refused(onRead(() => ({ status: 200, body })));
    expect(text).toMatch(new RegExp(`breaks the protocol: .*${reason}`));
    expect(new Set(world.proxy.requests.map(({ path }) => path)).size).toBe(world.proxy.requests.length);
  });

  test("an endless reply is cut off", async () => {
    const pour = ({ response }) => {
      const more = () => response.write(Buffer.alloc(1 << 16, " "), (error) => error || setImmediate(more));
      more();
    };
    expect(await refused(onRead(pour))).toContain("larger than");
  });

  test("control codes from the Host are shown as escapes", async () => {
    const text = await refused(onRead((exchange) => refusal(exchange, 400, INVALID, "\x1b[2J\x07\x9b\u202e")));
    expect(text).toContain("\\u001b[2J\\u0007\\u009b\\u202e");
    expect(text).toMatch(/^[ -~\n]*$/);
  });

  test("an echoed token is hidden, wherever a long message is cut", async () => {
    const { token } = world.host;
    for (const padding of [0, 150, 1900, 1950, 1990]) {
      const echo = `${"x".repeat(padding)}${token}${"y".repeat(50_000)}`;
      const inError = (exchange) => refusal(exchange, 400, INVALID, echo);
      const inDocument = editingAnswers((json) => (json.spec = echo));
      const inBadJson = () => ({ status: 200, body: `{"a": z${token}` });
      for (const answer of [inError, inDocument, inBadJson]) {
        const text = await refused(onRead(answer));
        expect(text).not.toContain(token.slice(0, 8));
        expect(text.length).toBeLessThan(3000);
      }
    }
  });
});
