import { run, succeeds } from "../../support/programs";
import { coreForms, failure, scenarios } from "../../support/scenario";
import { refusal } from "../support/faults";

const scenario = scenarios();

test("a secret that the Host echoes is hidden, as it is and as JSON", async () => {
  const { proxy, project } = await scenario({ lanes: ["v2"] });
  project.env.API_KEY = 'hunter2 "quoted"\n  second-line';
  project.synth((stack) =>
    coreForms(stack, project, { Version: { secrets: [{ name: "API_KEY", fromEnv: "API_KEY" }] } }),
  );
  proxy.intercept = (exchange) =>
    exchange.body.includes("privateInputs")
      ? refusal(exchange, 400, { v2: "invalid_spec" }, `Bad ${project.env.API_KEY} in ${exchange.body}`)
      : exchange.forward();

  const text = await failure(project.apply());
  expect(text).toContain("Bad (hidden) in");
  expect(text).not.toMatch(/hunter2|second-line/);
});

test("neither control codes nor Terraform's own markup get from a Host to a coloured terminal", async () => {
  const { proxy, project } = await scenario();
  project.synth((stack) => coreForms(stack, project));
  await succeeds(project.tf("validate"));
  proxy.intercept = (exchange) => refusal(exchange, 400, { formref: "invalid_argument" }, "<\x1b[2J[hidden][_red_]>");

  const { stderr } = await run(project.engine, ["plan"], { cwd: project.stackDir, env: project.env });
  expect(stderr).toContain("\x1b[31m");
  expect(stderr).toContain("<\\u001b[2J(hidden)(_red_)>");
});
