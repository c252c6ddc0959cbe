import { sep } from "node:path";

/** The file, source line and caret that Node prints above an uncaught error. */
const THROW_SITE = /^(\S.*):\d+\n.*\n\s*\^+\n/gm;
const NODE_FRAME = /^ +at (.*?)( \{)?$\n?/gm;
const PYTHON_FRAME = /^ {2}File "(.*)", line \d+.*\n(?: {4}.*\n)*/gm;

/** Cuts a crashed app's output down to the message and the places in the user's own files. */
export function withoutLibraryFrames(output: string): string {
  const keepIfUserFile = (match: string, place: string) => (isUserFile(place) ? match : "");
  return output
    .replace(THROW_SITE, keepIfUserFile)
    .replace(NODE_FRAME, (match, place: string, brace?: string) => keepIfUserFile(match, place) || (brace ? "{\n" : ""))
    .replace(PYTHON_FRAME, keepIfUserFile)
    .replace(/^Node\.js v[\d.]+$/m, "")
    .trim();
}

function isUserFile(place: string): boolean {
  return place.includes(process.cwd() + sep) && !/node_modules|site-packages/.test(place);
}
