import { Table } from "./store";

/** A table whose rows expire. Each write deletes the oldest expired rows, so no timer is needed. */
export function expiring<Row>(table: Table<Row>, isKept: (row: Row) => boolean): Table<Row> {
  return {
    ...table,
    get(key) {
      const row = table.get(key);
      return row !== undefined && isKept(row) ? row : undefined;
    },
    set(key, row) {
      for (const [oldKey, oldRow] of table.entries()) {
        if (isKept(oldRow)) break;
        table.delete(oldKey);
      }
      table.set(key, row);
    },
  };
}
