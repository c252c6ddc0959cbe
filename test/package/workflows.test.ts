import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment, ROOT, run } from "../support/programs";

const workflow = (name) => readFileSync(join(ROOT, ".github", "workflows", `${name}.yml`), "utf8");

test("the workflows pass actionlint", async () => {
  // Without shellcheck, which some machines have, and which objects to the style of projen's own steps.
  const args = ["-shellcheck=", ".github/workflows/build.yml", ".github/workflows/release.yml"];
  expect(await run("actionlint", args, { cwd: ROOT, env: cleanEnvironment() })).toMatchObject({ code: 0, text: "" });
});

test("the release workflow builds and publishes both packages", () => {
  expect(workflow("release")).toMatch(/projen package:js[^]*publib-npm[^]*projen package:python[^]*publib-pypi/);
});

test.each(["build", "release"])("the %s workflow installs what the tests need before it runs them", (name) => {
  expect(workflow(name)).toMatch(new RegExp(`setup-micromamba[^]*chromium[^]*npx projen ${name}`));
});
