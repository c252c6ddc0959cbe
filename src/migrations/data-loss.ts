import { foreignKeyProblems, MigrationRun } from "./foreign-keys";
import { undoProblems } from "./undo";

export interface DataLossCheck extends MigrationRun {
  /** The paths of the files whose loss of data the user has declared to be meant. */
  readonly allowed: readonly string[];
}

/** One message for each pending file that would lose data by a slip: undo SQL, or a drop that reaches other tables. */
export function dataLossProblems(check: DataLossCheck): string[] {
  const { files, applied, allowed } = check;
  const judged = files.slice(applied).filter(({ path }) => !allowed.includes(path));
  const undoing = new Map(
    judged.flatMap((file) => undoProblems(files, [file]).map((problem) => [file, `${problem} `])),
  );
  // Undo SQL has to go in any case, so what its drops would do is beside the point.
  const dropping = foreignKeyProblems(
    check,
    judged.filter((file) => !undoing.has(file)),
  );
  return judged.flatMap((file) => {
    const problem = undoing.get(file) ?? dropping.get(file);
    const offer = `To run the file as it is and accept any loss, set allowDataLoss: [${JSON.stringify(file.path)}].`;
    return problem ? problem + offer : [];
  });
}
