import { show } from "../forms/grammars";
import { undoFileRule } from "./undo-files";
import { undoSection } from "./undo-sections";

export interface SqlFile {
  readonly path: string;
  readonly text: string;
}

/**
 * Other tools keep the SQL that undoes a migration beside it, and a Host runs all that it is sent. Gives one message
 * for each of the `judged` files that holds such SQL. `files` is the whole set, since a name alone may be innocent.
 */
export function undoProblems(files: readonly SqlFile[], judged: readonly SqlFile[]): string[] {
  const paths = files.map(({ path }) => path);
  return judged.flatMap(({ path, text }) => {
    const rule = undoFileRule(path, paths);
    if (rule) {
      return (
        `${show(path)} is named like a script that undoes or tests a migration, but would run like any other. ` +
        `List ${show(rule)} in .takoformignore.`
      );
    }
    const section = undoSection(text);
    if (!section) return [];
    return (
      `${show(path)} has a down section, from ${show(section.marker)} on line ${section.line}, ` +
      "which would run with the rest and undo it. Remove that section."
    );
  });
}
