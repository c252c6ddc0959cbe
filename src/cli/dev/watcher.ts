import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { FSWatcher, watch } from "chokidar";
import { sha256 } from "../../forms/json";
import { LOCAL_FOLDER } from "../local/folder";
import { messageOf, tell } from "../output";

/** Long enough for an editor to finish a save, and for chokidar's own throttle to pass. */
const SETTLE_MS = 60;

const IGNORED_NAMES = [LOCAL_FOLDER, ".git", ".terraform", "node_modules", "__pycache__"];
const IGNORED_FILES = /\.(log|swp|tfstate|tfstate\.backup|env\.d\.ts)$|~$/;

/** Notices saved files. Changes that come while nobody is waiting are kept for the next wait. */
export class Watcher {
  static async start(paths: readonly string[], output: string): Promise<Watcher> {
    const missing = paths.find((path) => !existsSync(path));
    if (missing !== undefined) throw new Error(`There is no ${resolve(missing)} to watch. Correct the path.`);
    const ignored = (path: string) =>
      IGNORED_NAMES.includes(basename(path)) ||
      IGNORED_FILES.test(path) ||
      path === output ||
      existsSync(join(path, "pyvenv.cfg"));
    const absolute = paths.map((path) => resolve(path));
    const watcher = new Watcher(watch(absolute, { ignored, ignoreInitial: true, ignorePermissionErrors: true }));
    await new Promise<void>((ready) => watcher.files.once("ready", ready));
    return watcher;
  }

  private readonly news = new EventEmitter();
  private readonly touched = new Set<string>();
  private readonly digests = new Map<string, string>();

  private constructor(private readonly files: FSWatcher) {
    files.on("all", (_, path) => {
      this.touched.add(path);
      this.news.emit("touched");
    });
    files.on("error", (error) => tell(`Some saves may go unnoticed: ${messageOf(error)}`));
  }

  /** Waits for a file to get new content, so that an app that rewrites the same output at each run causes no loop. */
  async changed(signal: AbortSignal): Promise<void> {
    for (;;) {
      if (this.touched.size === 0) await once(this.news, "touched", { signal });
      await setTimeout(SETTLE_MS, undefined, { signal });
      const paths = [...this.touched];
      this.touched.clear();
      let differs = false;
      for (const path of paths) {
        const digest = await readFile(path).then(sha256, () => "not a file");
        differs ||= digest !== this.digests.get(path);
        this.digests.set(path, digest);
      }
      if (differs) return;
    }
  }

  close(): Promise<void> {
    return this.files.close();
  }
}
