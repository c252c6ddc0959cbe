/** Comments, quoted text, placeholders, words and single characters. An unclosed comment or quote runs to the end. */
const TOKEN = /(--[^\n]*|\/\*[^]*?(?:\*\/|$))|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@]?[\w$]+|\S/g;

export interface Statement {
  /** Without the comments around it and the final semicolon. */
  readonly sql: string;
  /** Its first tokens, in capitals and separated by spaces. */
  readonly opening: string;
  /** Where it starts in the text. */
  readonly offset: number;
}

/** Splits SQL where SQLite would. workerd offers no way to ask where a statement ends without running it. */
export function splitStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let words: string[] = [];
  let [start, end] = [0, 0];
  const opening = () => words.slice(0, 4).join(" ");
  const close = () => {
    if (words.length > 0) statements.push({ sql: text.slice(start, end), opening: opening(), offset: start });
    words = [];
  };
  // The body of a trigger has semicolons of its own, and ends at the END that follows one.
  const inTrigger = () => /^CREATE (TEMP\w* )?TRIGGER /.test(opening()) && words.slice(-2).join("") !== ";END";

  for (const { 0: token, 1: comment, index } of text.matchAll(TOKEN)) {
    if (comment) continue;
    if (token === ";" && !inTrigger()) {
      close();
    } else {
      if (words.push(token.toUpperCase()) === 1) start = index;
      end = index + token.length;
    }
  }
  close();
  return statements;
}

/**
 * workerd binds every number as a REAL, so a TEXT column would store 1 as "1.0". This wraps the placeholder of each
 * whole number in a bitwise OR, which yields an INTEGER and, unlike a CAST, adds no affinity.
 */
export function bindIntegers(sql: string, params: readonly unknown[]): string {
  const named = new Map<string, number>();
  let highest = 0;
  return sql.replace(TOKEN, (token) => {
    if (!/^(\?|[:@$].)/.test(token)) return token;
    const position = /^\?\d/.test(token) ? Number(token.slice(1)) : (named.get(token) ?? highest + 1);
    if (token !== "?") named.set(token, position);
    highest = Math.max(highest, position);
    return Number.isInteger(params[position - 1]) ? `(${token}|0)` : token;
  });
}

/** A column with no alias is named after its expression, where `bindIntegers` must not show. */
export function columnName(name: string): string {
  return name.replace(/\(([?:@$][\w$]*)\|0\)/g, "$1");
}
