import { extname, posix, resolve } from "node:path";
import { IConstruct } from "constructs";
import { lookup } from "mime-types";
import { JAVASCRIPT_MODULE, SQL } from "../../forms/artifact";
import { show } from "../../forms/grammars";
import { loadedArtifact, LoadedArtifact, loadedFile } from "../../staging/artifacts";
import { readFolder } from "./folder";
import { ASSETS, CODE } from "./folder-uses";
import { utf8Bytes } from "./text-file";

const BINARY = "application/octet-stream";

/** The extensions that a Worker imports as a string. */
export const TEXT_MODULES = [".txt", ".html", ".sql", ".md", ".css", ".svg", ".csv"];

export function moduleType(path: string): string {
  const extension = extname(path).toLowerCase();
  if (extension === ".js" || extension === ".mjs") return JAVASCRIPT_MODULE;
  if (extension === ".wasm") return "application/wasm";
  if (extension === ".map") return "application/source-map+json";
  return TEXT_MODULES.includes(extension) ? "text/plain" : BINARY;
}

export function readModules(construct: IConstruct, folder: string, main: string): LoadedArtifact {
  const mainModule = posix.normalize(main.replaceAll("\\", "/"));
  const files = readFolder(construct, folder, CODE).map(({ path, bytes }) => {
    const mediaType = moduleType(path);
    return loadedFile(
      path,
      mediaType,
      mediaType === JAVASCRIPT_MODULE || mediaType === "text/plain" ? utf8Bytes(path, bytes) : bytes,
    );
  });
  const scripts = files.filter((file) => file.mediaType === JAVASCRIPT_MODULE).map((file) => file.path);
  if (!scripts.includes(mainModule)) {
    const choice =
      scripts.length > 0 ? `Name one of ${show(scripts)}.` : "Build it first, or use Code.fromEntry for TypeScript.";
    throw new Error(`${resolve(folder)} has no JavaScript module ${show(mainModule)} to be the main module. ${choice}`);
  }
  return loadedArtifact({ kind: "WorkerBundle", mainModule, files });
}

export function readAssets(construct: IConstruct, folder: string): LoadedArtifact {
  const files = readFolder(construct, folder, ASSETS).map(({ path, bytes }) =>
    loadedFile(path, lookup(extname(path)) || BINARY, bytes),
  );
  if (files.length === 0)
    throw new Error(
      `${resolve(folder)} has no file to publish. Build it first, or correct the path or the ignore rules.`,
    );
  return loadedArtifact({ kind: "StaticAssetBundle", files });
}

/** The .sql files of a folder, in the order of their paths, where a run of digits counts as its number. */
export function readMigrations(construct: IConstruct, folder: string): LoadedArtifact {
  const scripts = readFolder(construct, folder).filter(({ path }) => /\.sql$/i.test(path));
  if (scripts.length === 0)
    throw new Error(`${resolve(folder)} has no .sql file. Add the first migration, or correct the path.`);
  const blank = scripts.find(({ bytes }) => bytes.toString().trim() === "");
  if (blank)
    throw new Error(
      `${show(blank.path)} is empty, and once applied it could never be filled in. Write it, or remove it.`,
    );
  const order = (path: string) => path.replace(/\d+/g, (digits) => digits.padStart(64, "0"));
  scripts.sort((a, b) => Number(order(a.path) > order(b.path)) - Number(order(a.path) < order(b.path)));
  return loadedArtifact({
    kind: "MigrationBundle",
    files: scripts.map(({ path, bytes }) => loadedFile(path, SQL, utf8Bytes(path, bytes))),
  });
}
