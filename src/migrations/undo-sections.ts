import { lineAt, TOKEN } from "./statements";

// Each pattern is tried on a comment's words, without the dashes, stars and rules around them.

/** dbmate, goose, sql-migrate and their kin; Play; MyBatis and dbdeploy; tern. */
const TOOL_DOWN = /^((migrate: *|\+\w+ +)down\b|!downs\b|\/\/ *@undo\b|create above \/ drop below$)/i;

/** node-sqlite, node-pg-migrate, Mojo::SQLite and home-made runners. */
const PLAIN_DOWN = /^([@+[]?(migrat(e|ion):? +)?down( +migrations?| +script)?\]?$|\d+ +down( *\(.*)?$)/i;

/** Headings that begin an undo section in a file that has an up section, and are ordinary remarks in any other. */
const PAIRED_DOWN = /^(down( +migration\b|:| +[-(])|(rollback|undo|revert|downgrade)( +migration| +script)?:?$)/i;

/** Liquibase's changesets are left out, so that its "--rollback" comments stay remarks. */
const UP = /^(migrat(e|ion):? *|\+\w+ +|\d+ +|[!@+[])?(ups?|upgrade)( +migration\b|:| +[-(]| +\w+:|( +script)?\]?$)/i;

const MAX_MARKER_LENGTH = 500;

/** Finds the comment that begins a section of undo SQL. A section with no statement in it does no harm. */
export function undoSection(text: string): { marker: string; line: number } | undefined {
  if (!/down|undo|rollback|revert|drop below/i.test(text)) return undefined;
  let section: { marker: string; offset: number } | undefined;
  let hasUp = false;
  let betweenStatements = true;
  for (const { 0: token, 1: comment, index } of text.matchAll(TOKEN)) {
    // Play writes "#" before its markers.
    if (token === "#") continue;
    if (!comment) {
      betweenStatements = token === ";";
      if (section && !betweenStatements) return { marker: section.marker, line: lineAt(text, section.offset) };
    } else if (comment.length <= MAX_MARKER_LENGTH && startsLine(text, index)) {
      const words = comment.replace(/^\/\*|\*\/$/g, "").replace(/^[\s\-=*#]+|[\s\-=*#]+$/g, "");
      const heading = betweenStatements && (PLAIN_DOWN.test(words) || (hasUp && PAIRED_DOWN.test(words)));
      if (heading || TOOL_DOWN.test(words)) section ??= { marker: comment.trim(), offset: index };
      else if (UP.test(words)) [hasUp, section] = [true, undefined];
    }
  }
  return undefined;
}

function startsLine(text: string, offset: number): boolean {
  let start = offset;
  while (start > 0 && " \t#\uFEFF".includes(text[start - 1])) start--;
  return start === 0 || text[start - 1] === "\n";
}
