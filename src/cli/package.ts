import { join } from "node:path";
import { readJsonFile } from "./json-file";

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly engines: { readonly node: string };
  readonly peerDependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

/** The folder of this running copy of the package. */
export const PACKAGE_FOLDER = join(__dirname, "..", "..");

export const MANIFEST = readJsonFile<Manifest>(join(PACKAGE_FOLDER, "package.json"));
