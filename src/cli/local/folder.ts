import { join, resolve } from "node:path";
import { writeIfChanged } from "../../staging/files";

export const LOCAL_FOLDER = ".takoform";

/**
 * A path in the project's `.takoform` folder. That folder holds tokens and data, so this also writes its .gitignore.
 */
export function localPath(...parts: string[]): string {
  writeIfChanged(join(LOCAL_FOLDER, ".gitignore"), "*\n");
  return resolve(LOCAL_FOLDER, ...parts);
}
