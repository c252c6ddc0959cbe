// workerd bundles this file, so it must not import from Node.

/** Comments, quoted text, placeholders, words and single characters. An unclosed comment or quote runs to the end. */
export const TOKEN = /(--[^\n]*|\/\*[^]*?(?:\*\/|$))|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@]?[\w$]+|\S/g;

export interface Statement {
  /** Without the comments around it and the final semicolon. */
  readonly sql: string;
  /** Its first tokens, in capitals and separated by spaces. */
  readonly opening: string;
  /** Where it starts in the text. */
  readonly offset: number;
}

/** Splits SQL where SQLite would. Neither workerd nor the Wasm build can say where a statement ends. */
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

/** The number of the line that holds an offset, from 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
