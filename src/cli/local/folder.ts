import { join, resolve } from "node:path";
import { writeIfChanged } from "../../staging/files";

export const LOCAL_FOLDER = ".takoform";

/** A path in the project's `.takoform` folder, which holds tokens and data and so keeps itself out of Git. */
export function localPath(...parts: string[]): string {
  writeIfChanged(join(LOCAL_FOLDER, ".gitignore"), "*\n");
  return resolve(LOCAL_FOLDER, ...parts);
}
