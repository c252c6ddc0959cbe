import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Every file that the plugin has written in a project, but for the crash journal. */
export function cacheFiles(project) {
  const folder = join(project.stackDir, ".terraform", "takoform");
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  const files = paths.filter((path) => !path.includes("journal")).map((path) => join(folder, path));
  return files.filter((file) => statSync(file).isFile());
}

let damages = 0;
const DAMAGES = [(text) => text.slice(0, text.length / 2), (text) => text.replace(/\d/g, "7"), () => "", () => "\0{}"];

/** What may become of the caches before a command. Each gives any settings that it needs. */
export const CACHE_MODES = {
  kept: () => ({}),
  deleted: (project) => cacheFiles(project).forEach((file) => rmSync(file)),
  damaged(project) {
    for (const file of cacheFiles(project))
      writeFileSync(file, DAMAGES[damages++ % DAMAGES.length](readFileSync(file, "utf8")));
  },
  off: () => ({ TAKOFORM_PREFETCH: "off" }),
};
