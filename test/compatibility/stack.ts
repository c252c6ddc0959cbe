import { readFileSync } from "node:fs";
import { join } from "node:path";
import { laneOf } from "../../src/forms/lanes";
import { everyForm } from "../support/every-form";
import { ROOT } from "../support/programs";
import { Project } from "../support/project";

/** Has a folder for each release that wrote fixtures: a state file for each lane, and the data of their Host. */
export const FIXTURES = join(ROOT, "test", "fixtures");

/** The project behind a lane's fixture. Its files and what it declares cannot change, since state has them. */
export function fixtureProject(host, lane) {
  const project = new Project({ ...host.env, TAKOFORM_SPACE: lane, TAKOFORM_HOST_API: lane }).write({
    "dist/index.js": readFileSync(join(__dirname, "worker.js")),
    "public/page.html": "<p>page</p>",
    "migrations/1_notes.sql": "CREATE TABLE notes (text TEXT);\n",
  });
  const options = { classes: "ActorNamespace" in laneOf(lane).forms, hostname: `${lane}.example.com`, protect: true };
  return { project, declare: (stack) => everyForm(stack, project, options) };
}
