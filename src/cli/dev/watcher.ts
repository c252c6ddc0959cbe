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

/** How many deploys in a row may run only because a file was written during the last one, and ended up as before. */
const MAX_REPEATS = 3;

/** Stands for the digest of a path at which there is nothing. */
const ABSENT = "absent";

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
  /** The files that the app itself writes again at each run, with the same content. */
  private appOutput = new Set<string>();
  private repeats = 0;

  private constructor(private readonly files: FSWatcher) {
    files.on("all", (event, path) => {
      // A file that is added and removed again, as a bundler's temporary file is, ends up as it was.
      if (event.startsWith("add") && !this.digests.has(path)) this.digests.set(path, ABSENT);
      this.touched.add(path);
      this.news.emit("touched");
    });
    files.on("error", (error) => tell(`Some saves may go unnoticed: ${messageOf(error)}`));
  }

  /** Waits until the files may differ from what the deploy that has just ended read. */
  async changed(signal: AbortSignal): Promise<void> {
    let { paths, differs } = await this.takeTouched(signal);
    if (!differs && this.mustRepeat(paths)) return;
    while (!differs) {
      if (this.touched.size === 0) await once(this.news, "touched", { signal });
      ({ paths, differs } = await this.takeTouched(signal));
      // The app is not running now, so these files are the user's.
      for (const path of paths) this.appOutput.delete(path);
    }
    this.repeats = 0;
  }

  /**
   * Decides about files that were written during a deploy, and have their old content again. After a save and an undo,
   * the deploy may have read what was saved, so it must run again. An app that rewrites its own output looks the same,
   * but does so at every run: files that are still written after a few repeats are the app's, and cause no more.
   */
  private mustRepeat(paths: readonly string[]): boolean {
    if (paths.every((path) => this.appOutput.has(path))) return false;
    if (this.repeats++ < MAX_REPEATS) return true;
    this.appOutput = new Set(paths);
    return false;
  }

  /** The files that were written since the last call, and whether any of them has new content. */
  private async takeTouched(signal: AbortSignal): Promise<{ paths: string[]; differs: boolean }> {
    await setTimeout(SETTLE_MS, undefined, { signal });
    const paths = [...this.touched];
    this.touched.clear();
    let differs = false;
    for (const path of paths) {
      const digest = await readFile(path).then(sha256, () => (existsSync(path) ? "no readable file" : ABSENT));
      differs ||= digest !== this.digests.get(path);
      this.digests.set(path, digest);
    }
    return { paths, differs };
  }

  close(): Promise<void> {
    return this.files.close();
  }
}
