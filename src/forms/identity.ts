import { FORM_RESOURCE, formOf } from "./catalog";
import { ARTIFACT_URL, show } from "./grammars";
import { laneOf, LANES } from "./lanes";
import { Form, FormRef, Identity, Lane } from "./types";

/** Every version of every Form that this build supports, on each lane. */
export const IDENTITIES: readonly Identity[] = LANES.flatMap((lane) =>
  Object.entries(lane.forms).flatMap(([kind, versions]) =>
    versions.map(({ version, digest, ...differences }) => ({
      ...differences,
      form: formOf(kind),
      lane,
      version,
      ...(digest
        ? { ref: { apiVersion: lane.family, kind, definitionVersion: version, schemaDigest: `sha256:${digest}` } }
        : { url: `${lane.family}/${kind}/${version}/` }),
    })),
  ),
);

/** A Form's versions on a lane, newest first. */
export function identitiesOf(form: Form, lane: Lane): Identity[] {
  return IDENTITIES.filter((identity) => identity.form === form && identity.lane === lane).reverse();
}

/** A Form's oldest version on a lane, which also stands for any version in a look-up by name. */
export function defaultIdentity(form: Form, lane: Lane): Identity | undefined {
  return IDENTITIES.find((identity) => identity.form === form && identity.lane === lane);
}

/** Whether a resource of one exact Form may refer to a resource of another. */
export function accepts(referrer: Identity, target: Identity): boolean {
  const listed = referrer.accepts?.[target.form.kind];
  return listed ? listed.includes(target.version) : target === defaultIdentity(target.form, referrer.lane);
}

const OPAQUE = new Map<string, Identity>();

/** The identity of a FormResource. A Form's URL is opaque, so the whole URL is its version too. */
export function opaqueIdentity(url: FormRef | string): Identity {
  if (typeof url !== "string" || !ARTIFACT_URL.pattern.test(url))
    throw new Error(`The Form ${show(url)} must be ${ARTIFACT_URL.rule}.`);
  if (!OPAQUE.has(url)) OPAQUE.set(url, { form: FORM_RESOURCE, lane: laneOf("v2"), version: url, url });
  return OPAQUE.get(url)!;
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
  if (form.opaque) return opaqueIdentity(name);
  const identity = findIdentity(name);
  if (identity?.form === form) return identity;
  const carried = IDENTITIES.filter((each) => each.form === form).map((each) => `\n  ${describeForm(wireName(each))}`);
  throw new Error(
    `This build does not carry ${describeForm(name)} as a ${form.kind}. It carries:${carried.join("")}\n` +
      "Use one of these, or a release of cdktf-takoform that carries that identity.",
  );
}

/** What is wrong with pinning a Form to a version. */
export function versionProblem(form: Form, version?: string): string | undefined {
  const carried = [...new Set(IDENTITIES.filter((each) => each.form === form).map((each) => each.version))].sort();
  if (version === undefined || carried.includes(version)) return undefined;
  return form.opaque
    ? "A FormResource has no formVersion, since its form URL names the version. Remove it."
    : `This build has no ${form.kind} ${show(version)}. Pin one of ${carried.join(", ")}, or use a FormResource.`;
}
