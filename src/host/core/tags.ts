import { formOf } from "../../forms/catalog";
import { laneOf } from "../../forms/lanes";
import { deploymentsNeeded, exclusiveReference, references } from "../../forms/spec";
import { Address, describe, Draft, hostnameOf } from "./resource";

/** The index of resources. Every rule is a look-up here, so that none gets slower as the Host fills. */
export const TAG = {
  kind: (kind: string): string => `kind/${kind}`,
  address: ({ lane, space, kind, name }: Address): string =>
    `address/${lane}/${space}/${laneOf(lane).sharedNames ? "" : kind}/${name}`,
  nativeId: (id: string): string => `native/${id}`,
  /** Refers to this uid, in its spec or in the one still in effect. */
  holds: (uid: string): string => `holds/${uid}`,
  /** Refers to whatever had this address. */
  names: (address: Address): string => `names/${TAG.address(address)}`,
  /** Is of this kind and belongs to this worker, queue or database. */
  on: (kind: string, uid: unknown): string => `on/${kind}/${uid}`,
  /** Needs something of the code that this worker has deployed. */
  runsOn: (worker: unknown): string => `runs-on/${worker}`,
  hostname: (hostname: string): string => `hostname/${hostname}`,
};

export function tagsOf(resource: Draft): string[] {
  const { kind, spec, live, nativeId } = resource;
  const form = formOf(kind);
  const owner = spec[form.onePer ?? "database"];
  const workers = deploymentsNeeded(form, spec).map(({ worker }) => worker);
  return [
    TAG.kind(kind),
    TAG.address(resource),
    ...[spec, live ?? {}].flatMap((each) => references(form, each)).map(({ name: uid }) => TAG.holds(uid)),
    ...targetsOf(resource).map(TAG.names),
    ...(spec.className ? [spec.worker] : workers).map(TAG.runsOn),
    ...claimsOf(resource).map(({ tag }) => tag),
    ...(owner ? [TAG.on(kind, owner)] : []),
    ...(nativeId ? [TAG.nativeId(nativeId)] : []),
  ];
}

/** The resources that a spec refers to, as they were when it was accepted. */
export function targetsOf({ lane, space, kind, spec, targetNames }: Draft): (Address & { uid: string })[] {
  return references(formOf(kind), spec).map(({ kind, name: uid }) => ({
    lane,
    space,
    kind,
    name: targetNames[uid],
    uid,
  }));
}

/** The things of which a resource must be the only holder. */
export function claimsOf(resource: Draft): { tag: string; what: string }[] {
  const form = formOf(resource.kind);
  const onePer = exclusiveReference(form, laneOf(resource.lane));
  const owner = onePer && targetsOf(resource).find(({ uid }) => uid === resource.spec[onePer]);
  const hostname = hostnameOf(resource);
  return [
    ...(owner ? [{ tag: TAG.on(form.kind, owner.uid), what: `${describe(owner)} admits one ${form.kind}` }] : []),
    ...(hostname ? [{ tag: TAG.hostname(hostname), what: `The hostname ${hostname} has one holder` }] : []),
  ];
}
