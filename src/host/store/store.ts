import { Journal } from "./journal";

/** Sets a row, or deletes it when the row is null. */
type Write = readonly [table: string, key: string, row: unknown];

export interface Table<Row> {
  get(key: string): Row | undefined;
  /** The rows, in the order in which they were last written. */
  entries(): IterableIterator<[string, Row]>;
  /** The rows that have a tag. */
  tagged(tag: string): Row[];
  set(key: string, row: Row): void;
  delete(key: string): void;
}

/** Tables in memory, with each transaction as one line of a journal. Rows are JSON, and are never changed in place. */
export class Store {
  private readonly tables = new Map<string, Rows>();
  private readonly journal: Journal<readonly Write[]>;
  private openTransaction?: { writes: Write[]; undo: Write[] };
  private closed = false;

  constructor(file: string, durable: boolean) {
    this.journal = new Journal(file, durable);
    for (const write of this.journal.load().flat()) this.applyWrite(write);
  }

  table<Row>(name: string, tagsOf: (row: Row) => string[] = () => []): Table<Row> {
    const rows = this.rowsOf(name) as Rows<Row>;
    rows.index(tagsOf);
    return {
      get: (key) => rows.byKey.get(key),
      entries: () => rows.byKey.entries(),
      tagged: (tag) => [...(rows.byTag.get(tag) ?? [])],
      set: (key, row) => this.write([name, key, row]),
      delete: (key) => this.write([name, key, null]),
    };
  }

  /**
   * Commits everything that `work` writes, or nothing if it throws. `work` sees its own writes, and must not be async.
   */
  transaction<T>(work: () => T): T {
    if (this.openTransaction) return work();
    if (this.closed) throw new Error("The Host has stopped.");
    if (this.journal.needsCompaction) this.compact();
    const { writes, undo } = (this.openTransaction = { writes: [] as Write[], undo: [] as Write[] });
    try {
      const result = work();
      if (writes.length > 0) this.journal.append(writes);
      return result;
    } catch (error) {
      for (const write of undo.reverse()) this.applyWrite(write);
      throw error;
    } finally {
      this.openTransaction = undefined;
    }
  }

  close(): void {
    this.closed = true;
  }

  private write(write: Write): void {
    if (!this.openTransaction) return this.transaction(() => this.write(write));
    const [table, key] = write;
    this.openTransaction.undo.push([table, key, this.rowsOf(table).byKey.get(key) ?? null]);
    this.openTransaction.writes.push(write);
    this.applyWrite(write);
  }

  private applyWrite([table, key, row]: Write): void {
    this.rowsOf(table).replace(key, row);
  }

  private rowsOf(name: string): Rows {
    const rows = this.tables.get(name) ?? new Rows();
    this.tables.set(name, rows);
    return rows;
  }

  private compact(): void {
    this.journal.rewrite(
      [...this.tables].flatMap(([name, rows]) => [...rows.byKey].map(([key, row]): Write[] => [[name, key, row]])),
    );
  }
}

class Rows<Row = unknown> {
  readonly byKey = new Map<string, Row>();
  readonly byTag = new Map<string, Set<Row>>();
  private tagsOf: (row: Row) => string[] = () => [];

  index(tagsOf: (row: Row) => string[]): void {
    this.tagsOf = tagsOf;
    for (const row of this.byKey.values()) this.tag(row);
  }

  replace(key: string, row: Row | null): void {
    const old = this.byKey.get(key);
    if (old !== undefined) this.untag(old);
    this.byKey.delete(key);
    if (row === null) return;
    this.byKey.set(key, row);
    this.tag(row);
  }

  private tag(row: Row): void {
    for (const tag of this.tagsOf(row)) this.byTag.set(tag, (this.byTag.get(tag) ?? new Set<Row>()).add(row));
  }

  private untag(row: Row): void {
    for (const tag of this.tagsOf(row)) {
      const rows = this.byTag.get(tag);
      if (rows?.delete(row) && rows.size === 0) this.byTag.delete(tag);
    }
  }
}
