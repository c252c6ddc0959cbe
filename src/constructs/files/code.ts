import { join } from "node:path";
import { IConstruct } from "constructs";
import { LoadedArtifact } from "../../staging/artifacts";
import { readModules } from "./artifacts";
import { bundle } from "./bundler";
import { exportedHandlers } from "./handlers";

export interface BundlingOptions {
  /**
   * Minified code has the same digest in any folder. Turn this off for readable stack traces.
   * @default true
   */
  readonly minify?: boolean;

  /**
   * Global names to replace with JavaScript expressions, as esbuild's `define` does.
   * @default - only `process.env.NODE_ENV`, which is "production" when minified
   */
  readonly define?: Record<string, string>;
}

/** A Worker's code. Paths are relative to the folder in which the app runs. */
export class Code {
  /**
   * A folder of ready-made modules. Files that may be private stay out, and so do those that `.takoformignore` lists.
   * @param directory the folder
   * @param mainModule the path in it of the module with the default export; `index.js` if left out
   */
  static fromDirectory(directory: string, mainModule = "index.js"): Code {
    return new Code(join(directory, mainModule), { directory, mainModule });
  }

  /**
   * A TypeScript or JavaScript file, bundled with all that it imports. It needs `esbuild` in the project.
   * @param entry the file with the default export
   * @param options how to bundle it
   */
  static fromEntry(entry: string, options: BundlingOptions = {}): Code {
    return new Code(entry, options);
  }

  /** The file with the default export. */
  readonly entry: string;

  private readonly source: BundlingOptions & { readonly directory?: string; readonly mainModule?: string };
  private bundled?: LoadedArtifact;

  private constructor(entry: string, source: Code["source"]) {
    this.entry = entry;
    this.source = source;
  }

  /** @internal */
  _load(construct: IConstruct): LoadedArtifact {
    const { directory, mainModule } = this.source;
    return directory === undefined ? this.bundle() : readModules(construct, directory, mainModule!);
  }

  /** @internal */
  _handlers(): string[] {
    return exportedHandlers(this.bundle());
  }

  private bundle(): LoadedArtifact {
    return (this.bundled ??= bundle(this.entry, this.source));
  }
}
