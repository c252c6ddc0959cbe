import { TOKEN } from "../../../migrations/statements";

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
