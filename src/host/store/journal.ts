import { appendFileSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { replaceFile } from "./files";

const NEWLINE = 0x0a;
const SLACK_BYTES = 1024 * 1024;

/** An append-only file of JSON lines, which `rewrite` compacts. A line is stored whole or not at all. */
export class Journal<Entry> {
  private bytes = 0;
  private bytesAtRewrite = 0;
  private hasPartialLine = false;

  constructor(
    private readonly file: string,
    private readonly durable: boolean,
  ) {
    if (!existsSync(file)) this.rewrite([]);
  }

  /**
   * Whether the file has doubled since its last rewrite. Waiting for that keeps the cost per appended byte constant.
   */
  get needsCompaction(): boolean {
    return this.bytes > 2 * this.bytesAtRewrite + SLACK_BYTES;
  }

  /**
   * Reads every complete line. A partial last line is skipped: a crash cut that write off before it was acknowledged.
   */
  load(): Entry[] {
    const content = readFileSync(this.file);
    this.bytes = content.lastIndexOf(NEWLINE) + 1;
    this.hasPartialLine = this.bytes < content.length;
    const lines = content.toString("utf8", 0, this.bytes).split("\n").slice(0, -1);
    return lines.map((line, index) => {
      try {
        return JSON.parse(line) as Entry;
      } catch {
        throw new Error(`Line ${index + 1} of ${this.file} is damaged. Restore the data folder from a backup.`);
      }
    });
  }

  append(entry: Entry): void {
    const line = toLine(entry);
    if (this.hasPartialLine) truncateSync(this.file, this.bytes);
    this.hasPartialLine = true;
    appendFileSync(this.file, line, { flush: this.durable });
    this.hasPartialLine = false;
    this.bytes += Buffer.byteLength(line);
  }

  rewrite(entries: readonly Entry[]): void {
    const text = entries.map(toLine).join("");
    replaceFile(this.file, text, this.durable);
    this.bytes = this.bytesAtRewrite = Buffer.byteLength(text);
    this.hasPartialLine = false;
  }
}

function toLine(entry: unknown): string {
  return `${JSON.stringify(entry)}\n`;
}
