import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./programs";
import { skippedFor } from "./skips";

/** Takoform's published definitions and schemas. They lie beside the checkout, and are not part of a clone. */
const FOLDER = join(ROOT, "..", "shared", "takoform");

export const withPublished = skippedFor(
  !existsSync(FOLDER) && "Takoform's published files are not in ../shared/takoform",
);

/**
 * A `describe` that is skipped without the published files. `body` gets `{ json, list }`, which read a file and list a
 * folder by their paths there, and does not run at all when they are absent.
 */
export function describeWithSpec(name, body) {
  if (!existsSync(FOLDER))
    return withPublished.describe(name, () => test("needs Takoform's published files", () => {}));
  const json = (...path) => JSON.parse(readFileSync(join(FOLDER, ...path), "utf8"));
  return describe(name, () => body({ json, list: (...path) => readdirSync(join(FOLDER, ...path)) }));
}
