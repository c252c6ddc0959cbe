import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Watcher } from "../../src/cli/dev/watcher";
import { Project } from "../support/project";

let project, watcher;

beforeEach(async () => {
  project = new Project().write({ "worker.js": "first" });
  watcher = await Watcher.start([project.dir], project.path("cdktf.out"));
});

afterEach(async () => {
  await watcher.close();
  project.remove();
});

/** Writes files, and waits for the watcher to hear of it. */
async function save(files) {
  project.write(files);
  await sleep(150);
}

/** Calls `deploy` for as long as the watcher asks, as `takoform dev` does, and counts the calls. */
async function deploysUntilQuiet(deploy = () => {}) {
  for (let count = 0; count < 10; count++) {
    try {
      await watcher.changed(AbortSignal.timeout(700));
    } catch {
      return count;
    }
    await deploy(count);
  }
  return Infinity;
}

test.each([
  ["an edit", () => save({ "worker.js": "B" }), () => save({ "worker.js": "A" })],
  ["a removal", () => rmSync(project.path("worker.js")), () => save({ "worker.js": "A" })],
  ["a new file", () => save({ "new.js": "B" }), () => rmSync(project.path("new.js"))],
])("%s that is undone during a deploy causes another, also twice in a row", async (_, change, undo) => {
  await save({ "worker.js": "A" });
  const deploys = await deploysUntilQuiet(async (count) => {
    if (count >= 2) return;
    for (const step of [change, undo]) await Promise.all([step(), sleep(300)]);
  });

  expect(deploys).toBe(3);
});

test("a save of the same content between deploys causes none", async () => {
  await save({ "worker.js": "A" });
  expect(await deploysUntilQuiet()).toBe(1);

  const [deploys] = await Promise.all([deploysUntilQuiet(), sleep(200).then(() => save({ "worker.js": "A" }))]);
  expect(deploys).toBe(0);
});

test("an app that rewrites its output comes to rest, then runs once a save, and hides no undo", async () => {
  const build = () => save({ "dist/out.js": "same" });
  await build();
  expect(await deploysUntilQuiet(build)).toBe(4);

  await save({ "worker.js": "A" });
  expect(await deploysUntilQuiet(build)).toBe(1);

  await save({ "worker.js": "B" });
  const undoing = async (count) => {
    if (count === 0) for (const text of ["C", "B"]) await save({ "worker.js": text });
    await build();
  };
  expect(await deploysUntilQuiet(undoing)).toBe(2);
});

test("an app that makes and removes a file with a new name at each run comes to rest", async () => {
  await save({ "worker.js": "A" });
  const deploys = await deploysUntilQuiet(async (count) => {
    await save({ [`config.${count}.mjs`]: "temporary" });
    rmSync(project.path(`config.${count}.mjs`));
  });

  expect(deploys).toBe(4);
});
