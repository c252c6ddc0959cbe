import type { SqlResult, SqlValue } from "../../../../types/worker";
import { isPlain, utf8Length } from "./bytes";
import { failure } from "./failure";
import { columnName } from "./sql-text";

/** A value as workerd's SQLite takes and gives it. */
export type Cell = ArrayBuffer | string | number | null;

export const MAX_RESULT_BYTES = 8_388_608;
const MAX_VALUE_BYTES = 1_000_000;

export function checkLimit(what: string, amount: number, limit: number): void {
  if (amount > limit) throw failure("sql_error", `${what} is past the limit of ${limit}.`);
}

export function toCell(value: SqlValue): Cell {
  if (value === null || typeof value === "number" || typeof value === "string") return checkCell(value);
  if (
    !isPlain(value) ||
    Object.keys(value).length !== 2 ||
    value.encoding !== "base64" ||
    typeof value.data !== "string"
  ) {
    throw new TypeError('A parameter must be null, a number, a string or { encoding: "base64", data }.');
  }
  return checkCell(fromBase64(value.data));
}

/** Reads a statement's rows, and stops at the first that breaks a limit. */
export function readRows(cursor: Iterable<Record<string, Cell>>): SqlResult["rows"] {
  const rows: SqlResult["rows"] = [];
  let total = 0;
  for (const cells of cursor) {
    const row = Object.fromEntries(
      Object.entries(cells).map(([column, cell]) => [columnName(column), toValue(checkCell(cell))]),
    );
    if (rows.length === 0) for (const name in row) checkLimit("A column name's size in bytes", utf8Length(name), 128);
    const size = jsonLength(row);
    checkLimit("A row's size in bytes", size, 2_000_000);
    checkLimit("The result's size in bytes", (total += size), MAX_RESULT_BYTES);
    checkLimit("The number of rows", rows.push(row), 10_000);
  }
  return rows;
}

export function jsonLength(value: object): number {
  return utf8Length(JSON.stringify(value));
}

function checkCell(cell: Cell): Cell {
  if (typeof cell === "number") {
    if (Math.abs(cell) <= Number.MAX_SAFE_INTEGER) return cell;
    throw failure("numeric_out_of_range", `Numbers must be finite and within ±${Number.MAX_SAFE_INTEGER}.`);
  }
  const size = typeof cell === "string" ? utf8Length(cell) : (cell?.byteLength ?? 0);
  checkLimit("A value's size in bytes", size, MAX_VALUE_BYTES);
  return cell;
}

/** workerd has these base64 methods, but the TypeScript library that this package compiles against does not. */
declare const Uint8Array: {
  new (buffer: ArrayBuffer): { toBase64(): string };
  fromBase64(text: string): { buffer: ArrayBuffer; toBase64(): string };
};

function toValue(cell: Cell): SqlValue {
  return cell instanceof ArrayBuffer ? { encoding: "base64", data: new Uint8Array(cell).toBase64() } : cell;
}

function fromBase64(data: string): ArrayBuffer {
  const malformed = () => failure("sql_error", "A BLOB's data must be padded base64 with no white space.");
  let bytes;
  try {
    bytes = Uint8Array.fromBase64(data);
  } catch {
    throw malformed();
  }
  if (bytes.toBase64() !== data) throw malformed();
  return bytes.buffer;
}
