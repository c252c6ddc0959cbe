import { normalizationProblem } from "./attributes";
import { show } from "./grammars";
import { exactIdentity } from "./identity";
import { asciiJson, isRecord, parseJson } from "./json";
import { Form, FormRef, Identity } from "./types";
import { nameProblem, spaceProblem } from "./validate";

/** The parts of an import id. Any part that the id leaves out comes from the provider's settings. */
export interface ImportTarget {
  readonly identity?: Identity;
  readonly space?: string;
  readonly name?: string;
  /** Set only together with a v2 identity. */
  readonly uid?: string;
}

const REF_MEMBERS = ["apiVersion", "kind", "definitionVersion", "schemaDigest"];
const MEMBERS = ["space", "name", ...REF_MEMBERS, "form", "uid"];
const MAX_LENGTH = 16384;
const SYNTAX =
  'An import id is NAME, SPACE/NAME, or one JSON object with "name", an optional "space", and either all of ' +
  `${REF_MEMBERS.map(show).join(", ")}, or v2's "form" and "uid". "takoform inspect KIND NAME" prints one.`;

export function parseImportId(form: Form, id: string): ImportTarget {
  const text = id.trim();
  if (text.length > MAX_LENGTH) refuse(`It is longer than ${MAX_LENGTH} characters.`);
  // A space may start with a brace too, so text that ends in "/NAME" is SPACE/NAME rather than JSON.
  const json = text.startsWith("{") && !/\/[\w.-]+$/.test(text);
  const target = json ? fromJson(form, text) : fromPath(text);
  const lane = target.identity?.lane;
  const problem =
    normalizationProblem(target.space ?? "") ??
    (target.space === undefined ? undefined : spaceProblem("Its space", target.space, lane)) ??
    (target.name === undefined && target.uid ? undefined : nameProblem("Its name", target.name, lane));
  return problem ? refuse(problem) : target;
}

export function formatImportId({ identity, space, name, uid }: ImportTarget): string {
  return asciiJson({ space, name, ...(identity?.url ? { form: identity.url, uid } : identity?.ref) });
}

function fromPath(text: string): ImportTarget {
  const slash = text.lastIndexOf("/");
  return slash < 0 ? { name: text } : { space: text.slice(0, slash), name: text.slice(slash + 1) };
}

function fromJson(form: Form, text: string): ImportTarget {
  const members = parseMembers(text);
  const { space, name, form: url, uid } = members;
  const missing = REF_MEMBERS.filter((member) => !(member in members));
  const hasRef = missing.length < REF_MEMBERS.length;
  if (url !== undefined) {
    if (hasRef) refuse("It has both a Form URL and members of a FormRef.");
    return { space, name, uid, identity: exactIdentity(form, url) };
  }
  if (uid !== undefined) refuse('It has a "uid" but no "form".');
  if (hasRef && missing.length > 0) refuse(`Its FormRef lacks ${missing.map(show).join(", ")}.`);
  return { space, name, identity: hasRef ? exactIdentity(form, members as unknown as FormRef) : undefined };
}

function parseMembers(text: string): Partial<Record<string, string>> {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    refuse(`It is not JSON: ${(error as Error).message}.`);
  }
  for (const [member, written] of Object.entries(isRecord(value) ? value : {})) {
    if (!MEMBERS.includes(member)) refuse(`It has the unknown member ${show(member)}.`);
    if (typeof written !== "string" || !written) refuse(`Its ${show(member)} is ${show(written)}, and must be text.`);
  }
  return value as Record<string, string>;
}

function refuse(problem: string): never {
  throw new Error(`The import id is not valid. ${problem} ${SYNTAX}`);
}
