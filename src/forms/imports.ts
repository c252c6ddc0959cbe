// workerd bundles this file, so it must not import from Node.

/** The files of a bundle of code. */
export type BundleFiles = readonly { readonly path: string; readonly mediaType: string }[];

const SOURCE_MAP = "application/source-map+json";

/** The path of the file that an import names. Throws an error whose `name` is the code that ModuleWorker's Form gives. */
export function resolveImport(files: BundleFiles, importer: string, specifier: string): string {
  const refusal = (name: string, why: string) =>
    Object.assign(new Error(`${importer} imports ${JSON.stringify(specifier)}, ${why}`), { name });
  if (!/^\.{0,2}\//.test(specifier)) {
    const rule = 'but a Worker can import only its own files, by a path that starts with "./", "../" or "/".';
    throw refusal("module_not_found", `${rule} Bundle that module in, or remove the import.`);
  }
  const path = walk(specifier.startsWith("/") ? [] : importer.split("/").slice(0, -1), specifier.replace(/^\//, ""));
  const file = files.find((each) => each.path === path);
  if (!file) throw refusal("module_not_found", "which is not in the bundle. Add the file, or give its exact path.");
  if (file.mediaType !== SOURCE_MAP) return file.path;
  throw refusal("unsupported_media_type", "which is a source map. Remove the import.");
}

/** Follows a relative path from a folder. Gives undefined if the path has an empty segment or leaves the bundle. */
function walk(folder: string[], path: string): string | undefined {
  const segments = [...folder];
  for (const segment of path.split("/")) {
    if (segment === "" || (segment === ".." && segments.pop() === undefined)) return undefined;
    if (segment !== "." && segment !== "..") segments.push(segment);
  }
  return segments.join("/");
}
