import { ITakoformReference } from "../core/reference";

/** A construct of the Form SQLiteDatabase, or one known by name. */
export interface ISQLiteDatabase extends ITakoformReference {
  /** Its name on the Host. */
  readonly databaseName: string;
}
