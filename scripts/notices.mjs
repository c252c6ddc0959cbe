import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence texts of this package and of every other that went into an esbuild bundle, by its metafile. */
export function licenceNotices({ inputs }) {
  const folders = Object.keys(inputs).map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? ".");
  return (
    [...new Set(folders)]
      .sort()
      .map(noticeOf)
      .join(`\n\n${"-".repeat(80)}\n\n`) + "\n"
  );
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const { name, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return [`${name} (${license})`, ...files.map(read)].join("\n\n");
}
