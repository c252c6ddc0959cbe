/** Each `strike` takes the place of one exchange at the proxy. */

function drop({ response }) {
  response.destroy();
}

async function dropReply(exchange) {
  await exchange.forward();
  drop(exchange);
}

async function cutOff({ forward, response }) {
  const { status, body } = await forward();
  response.writeHead(status, { "content-type": "application/json", "content-length": body.length + 1 });
  response.write(body.slice(0, body.length / 2), () => response.destroy());
}

function gatewayPage(status, headers = {}) {
  return {
    status,
    headers: { "content-type": "text/html", ...headers },
    body: `<html><h1>Error ${status}</h1></html>`,
  };
}

/** A refusal in the words of the wire that was asked. */
export function refusal({ path }, status, codes, message = "Not now.", headers = {}) {
  const v2 = /\/v2\b/.test(path);
  const document = v2
    ? { type: "about:blank", title: message, status, code: codes.v2 }
    : { error: { code: codes.formref, message, requestId: "req_1", retryable: status >= 429 } };
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(document) };
}

export function throttled(exchange, seconds = 0) {
  const codes = { formref: "rate_limited", v2: "rate_limited" };
  return refusal(exchange, 429, codes, "Slow down.", { "retry-after": String(seconds) });
}

function unavailable(exchange) {
  const codes = { formref: "backend_unavailable", v2: "temporarily_unavailable" };
  return refusal(exchange, 503, codes, "Not now.", { "retry-after": "0" });
}

/** Faults that the same deploy must absorb. `spell` is how many attempts in a row they strike. */
export const PASSING = {
  "a dropped request": { strike: drop },
  "a reply dropped after the Host acted": { strike: dropReply },
  "a cut-off body": { strike: cutOff },
  "a hang": { strike: async ({ forward }) => void (await forward()), timing: { attempt: 60 } },
  "a gateway's error page": { strike: ({ forward }) => forward().then(() => gatewayPage(502)) },
  "a spell of 429": { strike: (exchange) => throttled(exchange), spell: 3 },
  "a spell of 503": { strike: unavailable, spell: 3 },
};

/** Lets the Host act, ends the deploy in some way, and loses the reply. */
const afterActing = (end) => async (exchange, world) => {
  await exchange.forward();
  await end(world);
  drop(exchange);
};

const kill = afterActing(({ terraform }) => terraform.kill());
const killUnsaved = afterActing(({ terraform }) => terraform.kill({ unsaved: true }));
const interrupt = afterActing(({ terraform }) => terraform.interrupt());

/** Runs a strike while the Host holds its Operations back. They go on only once the next deploy has planned. */
const holding = (strike) => async (exchange, world) => {
  await world.host.configure({ operationDelayMs: Infinity });
  return strike(exchange, world);
};

const expire = async (world) => {
  await world.finishOperations();
  world.host.expireRecords();
};

const everywhere = () => true;
const atChanges = ({ changes }) => changes;
const atCreates = ({ changes, label }) => changes && !label.includes("DELETE");
const atResources = ({ subject }) => subject !== undefined;

/** What the other writer may do to a resource. Each says whether it could. */
export const INTRUSIONS = {
  changes: ({ other }, { name }) => other.change(name),
  deletes: ({ other }, { name }) => other.delete(name),
  "re-creates": ({ other }, model) => other.recreate(model),
};

/** The other writer gets in just before the request or, if there is nothing to act on yet, just after it. */
const intruding =
  (intrude) =>
  async (exchange, world, { model, missed }) => {
    if (await intrude(world, model)) return isUnfenced(exchange, intrude) ? drop(exchange) : exchange.forward();
    const reply = await exchange.forward();
    if (!(await intrude(world, model))) missed();
    return reply;
  };

/**
 * Before v2 a DELETE names no uid, so no client can keep one that is under way off a twin. That limit has a test of its
 * own. Here the DELETE is lost, and its retry must notice the twin.
 */
function isUnfenced({ method, headers }, intrude) {
  return method === "DELETE" && "if-match" in headers && intrude === INTRUSIONS["re-creates"];
}

/**
 * Faults that strike one request, each that suits `at` in turn. The deploy may fail, unless the fault is `absorbed`.
 * `then` gives the edition to deploy next, if that is another. `unproved` and `strays` are as in promise.ts.
 */
export const SINGLE = {
  ...Object.fromEntries(
    Object.entries(PASSING).map(([name, fault]) => [name, { ...fault, at: atChanges, absorbed: true }]),
  ),
  "a Host restart": { at: everywhere, strike: afterActing((world) => world.restartHost()), absorbed: true },
  "an outage that outlasts the retries": {
    at: atChanges,
    strike: dropReply,
    lasts: true,
    timing: { patience: 10 },
  },
  "expired records": { at: everywhere, strike: afterActing(expire), unproved: true },
  "Ctrl-C": { at: everywhere, strike: interrupt },
  "Ctrl-C while Operations are slow": { at: atChanges, strike: holding(interrupt), slow: true },
  "kill -9": { at: everywhere, strike: kill },
  "kill -9 before the request arrives": {
    at: atChanges,
    strike(exchange, { terraform }) {
      terraform.kill();
      drop(exchange);
    },
  },
  "kill -9 while Operations are slow": { at: atChanges, strike: holding(kill), slow: true },
  "kill -9 with no state saved": { at: atChanges, strike: killUnsaved },
  "kill -9, then expired records": { at: atChanges, strike: kill, afterwards: expire, unproved: true },
  "kill -9, then no journal": {
    at: atChanges,
    strike: kill,
    afterwards: ({ terraform }) => terraform.loseJournal(),
    unproved: true,
  },
  "Ctrl-C, then an edit": { at: atChanges, strike: interrupt, then: edited },
  "kill -9 with no state saved, then an edit": { at: atChanges, strike: killUnsaved, then: edited },
  "kill -9, then the old code again": { at: atCreates, strike: kill, then: (to) => ({ ...to, code: 1 }), strays: true },
  "kill -9, then removal from the stack": {
    at: atCreates,
    strike: kill,
    then: (to) => ({ ...to, bare: true }),
    strays: true,
  },
  "kill -9, then a destroy": { at: atCreates, strike: kill, then: (to) => ({ ...to, destroy: true }), strays: true },
  ...Object.fromEntries(
    Object.entries(INTRUSIONS).map(([verb, intrude]) => [
      `another writer ${verb} it`,
      {
        at: verb === "changes" ? ({ subject }) => /^cron$|-deployment$/.test(subject) : atResources,
        strike: intruding(intrude),
        intrudes: true,
      },
    ]),
  ),
};

function edited() {
  return { code: 3, migrations: 3, cron: 3 };
}
