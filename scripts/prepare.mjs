// `npm run prepare`: compiles unless lib/ is newer than its sources. npm also runs it on each install and pack.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const withContents = (folder) => [
  folder,
  ...readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
];
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const inputs = [
  ...["src", "types", "scripts"].flatMap(withContents),
  ...["package.json", "package-lock.json", "tsconfig.json", "README.md"],
];
// One from each of the two steps.
const outputs = [".jsii", "lib/plugin-bundle/LICENSES.txt"];

if (Math.max(...inputs.map(modified)) > Math.min(...outputs.map(modified))) {
  // Under `npx --package <git URL>`, an inner npx that inherited the option would install this package again, for ever.
  const env = { ...process.env, npm_config_package: undefined, JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: "20" };
  // To stderr, since tools read the tarball's name from the stdout of `npm pack`.
  execSync("projen compile", { env, stdio: ["ignore", process.stderr, process.stderr] });
}
