/** Edits a migration as its refusal says, from the message alone. Gives undefined if the message shows no rewrite. */
export function applyRewrite(text: string, message: string): string | undefined {
  const additions = [...message.matchAll(/^Add (before|after) line (\d+):\n\n((?: .*\n)+)/gm)];
  if (additions.length === 0) return undefined;
  const lines = text.split("\n");
  for (const line of /^Remove the foreign key PRAGMA on lines? ([\d,\s]+)\./m.exec(message)?.[1].split(",") ?? []) {
    lines[Number(line) - 1] = lines[Number(line) - 1].replace(/PRAGMA[^;]*foreign_key[^;]*;?/gi, "");
  }
  for (const [, side, line, sql] of additions.reverse()) {
    lines.splice(side === "before" ? Number(line) - 1 : Number(line), 0, sql.trimEnd());
  }
  return lines.join("\n");
}
