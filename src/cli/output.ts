import { printable } from "../client/errors";

/** What a command was asked for goes to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress, logs and errors go to stderr, made safe for a terminal. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text.replaceAll("\t", "  ").replaceAll("\r\n", "\n"))}\n`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
