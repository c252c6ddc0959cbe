import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { succeeds } from "../support/programs";
import { coreForms, failure, scenarios } from "../support/scenario";

const scenario = scenarios();
const VALUE = "sk_live_51 correct horse ü";
const withSecret = (project, version) => (stack) =>
  coreForms(stack, project, { Version: { secrets: [{ name: "API_KEY", fromEnv: "STRIPE_KEY", version }] } });
const served = (host) => host.runtime.plan.workers[0].versions[0].vars.API_KEY;

test("v2 is sent the value, again on waiting_input, and nothing on disk or on screen has it", async () => {
  const { host, project, proxy } = await scenario({ lanes: ["v2"] });
  // A deploy that ends well empties the journal, so it is copied at each request.
  const journal = join(project.stackDir, ".terraform/takoform/default/journal");
  proxy.intercept = (exchange) => {
    const entries = existsSync(journal) ? readdirSync(journal).filter((file) => file.endsWith(".json")) : [];
    for (const file of entries) project.write({ [`journal/${file}`]: readFileSync(join(journal, file)) });
    return exchange.forward();
  };
  Object.assign(project.env, { STRIPE_KEY: VALUE, TF_LOG: "trace", TF_LOG_PATH: project.path("terraform.log") });
  host.loseNextSecrets();
  project.synth(withSecret(project));
  const results = [
    await succeeds(project.tf("plan", "-out=saved.tfplan")),
    await succeeds(project.tf("show", "-json", "saved.tfplan")),
    await succeeds(project.tf("apply", "saved.tfplan")),
  ];

  expect(served(host)).toBe(VALUE);
  const carriers = proxy.requests.filter(({ body }) => body.includes(VALUE)).map(({ path }) => path.split("/").at(-1));
  expect(carriers).toEqual(["resources", "private-inputs"]);
  const files = readdirSync(project.dir, { recursive: true }).filter((file) =>
    statSync(join(project.dir, file)).isFile(),
  );
  expect(files).toEqual(
    expect.arrayContaining([expect.stringMatching(/journal\/.*\.json$/), "terraform.log", "test.tfstate"]),
  );
  const texts = [...files.map((file) => readFileSync(project.path(file), "utf8")), ...results.map(({ text }) => text)];
  expect(texts.filter((text) => text.includes("sk_live_51"))).toEqual([]);
});

test("a missing value is named, and a new version label rotates the secret", async () => {
  const { host, project } = await scenario({ lanes: ["v2"] });
  project.synth(withSecret(project, "1"));
  expect(await failure(project.apply())).toContain(
    "The secret API_KEY has no value. Set the environment variable STRIPE_KEY",
  );

  project.env.STRIPE_KEY = "old";
  await succeeds(project.apply());
  project.env.STRIPE_KEY = "new";
  expect(await project.changes()).toEqual([]);
  await project.deploy(withSecret(project, "2"));
  expect(served(host)).toBe("new");

  project.env.API_KEY = "from another variable";
  await project.deploy((stack) =>
    coreForms(stack, project, { Version: { secrets: [{ name: "API_KEY", version: "2" }] } }),
  );
  expect(served(host)).toBe("from another variable");
});

test.each(["v1beta1", "v1"])("%s is told the name alone, and no version runs without the value", async (lane) => {
  const { host, project, proxy } = await scenario({ lanes: [lane], environment: { API_KEY: "not meant for Workers" } });
  project.env.STRIPE_KEY = VALUE;
  project.synth(withSecret(project));
  const text = await failure(project.apply());
  expect(text).toMatch(/Warning: .* gets no secret values.*only the names API_KEY.*hostApi set to v2/);
  expect(text).toContain("The secret API_KEY has no value. Start the Host again with TAKOFORM_SECRET_API_KEY set");
  expect(host.contents().map(({ kind }) => kind)).not.toContain("WorkerVersion");

  await host.restart({ environment: { TAKOFORM_SECRET_API_KEY: "from the operator" } });
  proxy.reconnect();
  await succeeds(project.apply());
  await host.restart({ environment: {} });
  proxy.reconnect();
  expect(served(host)).toBe("from the operator");
  expect(host.contents().find(({ kind }) => kind === "WorkerVersion").spec.requiredSensitiveVars).toEqual(["API_KEY"]);
  expect(await project.changes()).toEqual([]);
  expect(proxy.requests.filter(({ body }) => body.includes("sk_live_51"))).toEqual([]);
});
