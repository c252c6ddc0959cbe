import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { startTestHost } from "../support/host";
import { withGoProvider } from "../support/skips";

/** The path of the Go provider 2.1.1. */
const PROVIDER = process.env.TAKOFORM_GO_PROVIDER;

withGoProvider.describe("the Go provider", () => {
  let host, cwd;
  const write = (name, text) => writeFileSync(join(cwd, name), text);

  function terraform(delay, ...args) {
    const PATH = [join(__dirname, "../../.tools/test/bin"), process.env.PATH].join(delimiter);
    const env = {
      PATH,
      ...host.env,
      TF_CLI_CONFIG_FILE: join(cwd, "rc"),
      TF_VAR_delay: delay,
      CHECKPOINT_DISABLE: "1",
    };
    return promisify(execFile)("terraform", [...args, "-no-color"], { cwd, env });
  }

  beforeEach(async () => {
    host = await startTestHost();
    cwd = mkdtempSync(join(tmpdir(), "takoform-go-"));
    copyFileSync(join(__dirname, "go-provider.tf"), join(cwd, "main.tf"));
    const folder = JSON.stringify(dirname(resolve(PROVIDER)));
    write("rc", `provider_installation {\n dev_overrides {\n "tako0614/takoform" = ${folder}\n }\n}\n`);
    write("index.js", "export default {};");
    write("index.html", "<p>hello</p>");
    write("1.sql", "CREATE TABLE links (id TEXT);");
  });
  afterEach(async () => {
    await host.close();
    rmSync(cwd, { recursive: true });
  });

  test.each([
    ["direct answers", 0],
    ["Operations", 5],
  ])("deploys, changes and destroys all 15 Forms, with %s", async (_, operationDelayMs) => {
    await host.configure({ operationDelayMs });
    await terraform("0", "apply", "-auto-approve");
    expect(new Set(host.contents().map(({ kind }) => kind)).size).toBe(15);
    await terraform("0", "plan", "-detailed-exitcode");
    const before = host.runtime.plan;

    write("index.js", "export default { changed: true };");
    await terraform("5", "apply", "-auto-approve");
    const after = host.runtime.plan;
    expect(host.contents()).toHaveLength(15);
    expect(after.routes).toEqual(before.routes);
    expect(after.workers[0].versions[0].bundle).not.toEqual(before.workers[0].versions[0].bundle);
    expect(after.queues).toMatchObject([{ deliveryDelaySeconds: 5, consumer: { retryDelaySeconds: 5 } }]);

    await terraform("5", "destroy", "-auto-approve");
    expect(host.contents()).toEqual([]);
  });
});
