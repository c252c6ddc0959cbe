// Writes test/fixtures/<name>, which every later release must open. Usage: npx projen fixtures <name>
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LANES } from "../src/forms/lanes";
import { FIXTURES, fixtureProject } from "../test/compatibility/stack";
import { startLocalHost } from "../test/support/target";

/** Folds a database's log into it, and dates its queue messages so far ahead that their retention never ends. */
const SETTLE_DATABASE = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
if database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'messages'").fetchone():
    database.execute("UPDATE messages SET accepted = ?", [${Date.UTC(2200, 0)}])
database.execute("VACUUM")
database.close()`;

async function deployEachLane(folder: string): Promise<void> {
  const host = await startLocalHost({ dataDir: join(folder, "host") });
  try {
    for (const { name: lane } of LANES) {
      const { project, declare } = fixtureProject(host, lane);
      await project.deploy(declare);
      const { status, text } = await host.fetch(project.state().WorkerEndpoint.url, { method: "PUT", body: lane });
      if (status !== 200) throw new Error(`The Worker on ${lane} answered ${status}: ${text}`);
      cpSync(project.path("test.tfstate"), join(folder, `${lane}.tfstate`));
      project.remove();
    }
  } finally {
    await host.close();
  }
}

function makeCommittable(data: string): void {
  const marker = JSON.parse(readFileSync(join(data, "host.json"), "utf8"));
  writeFileSync(join(data, "host.json"), `${JSON.stringify({ ...marker, token: undefined })}\n`);
  for (const file of readdirSync(data, { recursive: true, encoding: "utf8" })) {
    if (file.endsWith(".pem")) rmSync(join(data, file));
    if (file.endsWith(".sqlite")) execFileSync("python3", ["-c", SETTLE_DATABASE, join(data, file)]);
  }
}

async function main(name?: string): Promise<void> {
  if (!name || existsSync(join(FIXTURES, name))) {
    throw new Error("Name a new folder, such as the release's version. Earlier fixtures are never rewritten.");
  }
  const work = mkdtempSync(join(tmpdir(), "takoform-fixtures-"));
  try {
    await deployEachLane(work);
    makeCommittable(join(work, "host"));
    cpSync(work, join(FIXTURES, name), { recursive: true });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

void main(process.argv[2]);
