import { mentions, quote, sameName } from "./names";
import { Schema, SchemaObject } from "./schema";

/** SQL that takes the tables below a parent out of harm's way, and SQL that brings them back. */
export interface SetAside {
  readonly tables: readonly string[];
  /** Whether the rows of the new parent are set aside too. */
  readonly emptiesParent: boolean;
  readonly save: readonly string[];
  readonly restore: readonly string[];
}

/**
 * Sets aside every table that refers to `parent`, directly or through others. Gives undefined if they form a cycle.
 *
 * `successor` is the table that is about to take the parent's name. drizzle-kit makes it refer to the parent where the
 * parent refers to itself. It has to exist for its rename, so it is emptied where the others are dropped.
 */
export function setAside(schema: Schema, parent: string, successor?: string): SetAside | undefined {
  const deepestFirst = descendants(schema, parent);
  if (!deepestFirst) return undefined;
  const objects = schema.objects();
  const isSuccessor = (table: string) => successor !== undefined && sameName(table, successor);
  const tables = deepestFirst.filter((table) => !isSuccessor(table));
  const dependents = dependentsOf(objects, tables, parent);

  const steps = deepestFirst.map((table) => {
    let copy = `__saved_${table}`;
    while (objects.some(({ name }) => sameName(name, copy))) copy += "_";
    const columns = schema
      .storedColumns(table)
      .map((column) => quote(column))
      .join(", ");
    const save = `CREATE TABLE ${quote(copy)} AS SELECT ${columns} FROM ${quote(table)}`;
    const refill = (target: string) => [
      `INSERT INTO ${quote(target)} (${columns}) SELECT * FROM ${quote(copy)}`,
      `DROP TABLE ${quote(copy)}`,
    ];
    if (isSuccessor(table)) return { save: [save, `DELETE FROM ${quote(table)}`], restore: refill(parent) };

    const [definition, ...indexes] = objects
      .filter((object) => sameName(object.table, table) && object.type !== "trigger")
      .sort((a, b) => Number(b.type === "table") - Number(a.type === "table"))
      .map(({ sql }) => sql);
    // Dropping a table forgets its AUTOINCREMENT counter, and the ids of deleted rows would be given out again.
    const moveCounter = (from: string, to: string) =>
      /\bAUTOINCREMENT\b/i.test(definition)
        ? [`UPDATE sqlite_sequence SET name = ${quote(to, "'")} WHERE name = ${quote(from, "'")}`]
        : [];
    return {
      save: [save, ...moveCounter(table, copy), `DROP TABLE ${quote(table)}`],
      restore: [definition, ...indexes, ...moveCounter(copy, table), ...refill(table)],
    };
  });

  // Triggers go first and come back last, so that moving the rows fires none.
  const drops = dependents.map(({ type, name }) => `DROP ${type.toUpperCase()} ${quote(name)}`).reverse();
  return {
    tables,
    emptiesParent: deepestFirst.some(isSuccessor),
    save: [...drops, ...steps.flatMap(({ save }) => save)],
    restore: [...steps.reverse().flatMap(({ restore }) => restore), ...dependents.map(({ sql }) => sql)],
  };
}

/** Each table comes before all that it refers to. */
function descendants(schema: Schema, parent: string): string[] | undefined {
  const order: string[] = [];
  const visit = (table: string, above: readonly string[]): boolean =>
    schema.keysTo(table).every(({ child }) => {
      if (sameName(child, table) || order.includes(child)) return true;
      if (above.some((name) => sameName(name, child)) || !visit(child, [...above, table])) return false;
      order.push(child);
      return true;
    });
  return visit(parent, []) ? order : undefined;
}

/** The views and triggers that name some tables. SQLite renames no table while one of them names a missing table. */
function dependentsOf(objects: readonly SchemaObject[], tables: readonly string[], parent: string): SchemaObject[] {
  const names = [...tables];
  return objects.filter(({ type, name, table, sql }) => {
    if (type === "table" || type === "index" || sameName(table, parent) || !mentions(sql, names)) return false;
    if (type === "view") names.push(name);
    return true;
  });
}
