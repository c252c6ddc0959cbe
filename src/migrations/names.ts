import { TOKEN } from "./statements";

/** The source of a pattern for one SQL name, in any of SQLite's quotes or in none. */
export const NAME = /(?:(?:"[^"]*")+|(?:`[^`]*`)+|(?:'[^']*')+|\[[^\]]*\]|[\w$\u0080-\uffff]+)/.source;

const RENAME = new RegExp(`^ALTER\\s+TABLE\\s*(?:main\\.)?(${NAME})\\s*RENAME\\s+TO\\s*(${NAME})$`, "i");
const DROP = new RegExp(`^DROP\\s+TABLE\\s*(?:IF\\s+EXISTS\\b\\s*)?(?:${NAME}\\s*\\.\\s*)?(${NAME})$`, "i");

export function quote(name: string, mark = '"'): string {
  return mark + name.replaceAll(mark, mark + mark) + mark;
}

export function unquote(name: string): string {
  const [mark] = name;
  if (mark === "[") return name.slice(1, -1);
  return "\"`'".includes(mark) ? name.slice(1, -1).replaceAll(mark + mark, mark) : name;
}

/** SQLite ignores the case of ASCII letters only. */
export function sameName(a: string, b: string): boolean {
  const fold = (name: string) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return fold(a) === fold(b);
}

export function mentions(sql: string, names: readonly string[]): boolean {
  const words = sql.match(new RegExp(NAME, "g")) ?? [];
  return words.some((word) => names.some((name) => sameName(unquote(word), name)));
}

/** The two names of a statement that renames a table. */
export function renameIn(sql: string): { from: string; to: string } | undefined {
  const match = RENAME.exec(sql);
  return match ? { from: unquote(match[1]), to: unquote(match[2]) } : undefined;
}

/** The name in a DROP TABLE statement. */
export function dropIn(sql: string): string | undefined {
  const match = DROP.exec(sql.replace(TOKEN, (token, comment) => (comment ? " " : token)));
  return match ? unquote(match[1]) : undefined;
}
