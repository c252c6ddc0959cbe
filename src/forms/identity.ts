import { formOf } from "./catalog";
import { LANES } from "./lanes";
import { Form, FormRef, Identity, Lane } from "./types";

/** Every version of every Form that this build supports, on each lane. */
export const IDENTITIES: readonly Identity[] = LANES.flatMap((lane) =>
  Object.entries(lane.forms).flatMap(([kind, versions]) =>
    versions.map(([version, digest]) => ({
      form: formOf(kind),
      lane,
      version,
      ...(digest
        ? { ref: { apiVersion: lane.family, kind, definitionVersion: version, schemaDigest: `sha256:${digest}` } }
        : { url: `${lane.family}/${kind}/${version}/` }),
    })),
  ),
);

/** The identity that a new resource takes on a lane, if the lane has the Form. */
export function defaultIdentity(form: Form, lane: Lane): Identity | undefined {
  return IDENTITIES.find((identity) => identity.form === form && identity.lane === lane);
}

/** An identity's name on its wire: a FormRef or a URL. */
export function wireName(identity: Identity): FormRef | string {
  return identity.ref ?? identity.url!;
}

export function describeForm(name: FormRef | string): string {
  if (typeof name === "string") return name;
  return `${name.apiVersion} ${name.kind} ${name.definitionVersion} ${name.schemaDigest}`;
}

const BY_NAME = new Map(IDENTITIES.map((identity) => [describeForm(wireName(identity)), identity]));

export function findIdentity(name: FormRef | string): Identity | undefined {
  return BY_NAME.get(describeForm(name));
}

/** The identity with exactly this FormRef or URL. Throws rather than fall back to another version of the Form. */
export function exactIdentity(form: Form, name: FormRef | string): Identity {
  const identity = findIdentity(name);
  if (identity?.form === form) return identity;
  const carried = IDENTITIES.filter((each) => each.form === form).map((each) => `\n  ${describeForm(wireName(each))}`);
  throw new Error(
    `This build does not carry ${describeForm(name)} as a ${form.kind}. It carries:${carried.join("")}\n` +
      "Use one of these, or a release of cdktf-takoform that carries that identity.",
  );
}
