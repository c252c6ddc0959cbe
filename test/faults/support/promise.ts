import { formOf } from "../../../src/forms/catalog";
import { canonicalJson } from "../../../src/forms/json";
import { mapSpec } from "../../../src/forms/spec";
import { migrationFiles } from "./stack";

export function importIdIn(message) {
  return /importFrom\('(.+?)'\)/.exec(message)?.[1];
}

/**
 * Deploys again after a fault. That must succeed, except where the docs say that a person is needed: the other writer's
 * resource is in the way, or the fault left no proof of ownership (`unproved`) and the error says how to import.
 */
export async function recover(world, edition, { unproved, between } = {}) {
  const { terraform, other } = world;
  const imports = {};
  const namesTheirs = ({ detail }) =>
    other.owned.some(({ uid, name }) => detail.includes(uid) || detail.includes(`"${name}"`));
  const importAsTold = ({ summary, detail, address }) => {
    const path = world.stack(edition).blocks.get(address)?.attributes.construct_path;
    const id = importIdIn(detail);
    if (!unproved || !id || imports[path] === id) throw new Error(`The next deploy failed. ${summary}: ${detail}`);
    if (detail.includes("terraform state rm")) terraform.forget(address);
    imports[path] = id;
  };
  for (let next = edition; !(await world.deploy(next, { between }));) {
    checkOthersUntouched(world);
    if (terraform.errors.some(namesTheirs)) await other.leave();
    else {
      expect(terraform.errors).not.toEqual([]);
      terraform.errors.forEach(importAsTold);
      next = { ...edition, imports };
    }
  }
}

export function checkOthersUntouched({ host, terraform, other }) {
  const theirs = new Set(other.owned.map(({ uid }) => uid));
  expect(host.contents().filter(({ uid }) => theirs.has(uid))).toEqual(other.owned);
  expect(terraform.state.filter(({ attributes }) => theirs.has(attributes.uid))).toEqual([]);
}

/**
 * Checks the promise against what the Host holds after a successful deploy. With `strays`, a resource that state does
 * not record may stay, provided that the deploy's warnings named it.
 */
export async function checkPromise(world, edition, expected, { strays } = {}) {
  const { host, terraform, other } = world;
  await world.finishOperations();
  checkOthersUntouched(world);
  // A drain, a delete that is still running or the other writer's resources may hold on to retired revisions. The deploy after that must delete them.
  const retired = terraform.state.flatMap(({ attributes }) => attributes.retired ?? []);
  const held = other.owned.length > 0 || world.drains || retired.some(({ deleting }) => deleting);
  if (held && host.contents().some(({ uid }) => retired.some((each) => each.uid === uid))) {
    const { diagnostics } = terraform;
    await other.leave();
    await host.endDrains();
    await world.finishOperations();
    await recover(world, edition);
    terraform.diagnostics.push(...diagnostics);
  }
  const recorded = terraform.state.map(({ attributes }) => attributes.uid);
  const ours = host.contents().filter(({ uid }) => !other.owned.some((each) => each.uid === uid));
  const kept = ours.filter(({ uid }) => recorded.includes(uid));
  const isReported = ({ name }) =>
    strays && terraform.diagnostics.some(({ summary, detail }) => (summary + detail).includes(`"${name}"`));
  const orphans = ours.filter((each) => !kept.includes(each) && !isReported(each)).map(({ name }) => name);
  expect({ orphans, inState: recorded.length }).toEqual({ orphans: [], inState: kept.length });
  expect(meaningOf(kept)).toEqual(meaningOf(expected));

  for (const { uid } of kept.filter(({ kind }) => kind === "SQLiteDatabase")) {
    expect(host.runtime.ledgers.get(uid).map(({ path }) => path)).toEqual(migrationFiles(edition));
  }
  const plan = await terraform.plan(world.stack(edition));
  expect({ errors: terraform.errors, changes: plan?.changes.map(({ address }) => address) }).toEqual({
    errors: [],
    changes: [],
  });
}

/** Checks that only the other writer has erased any data. */
export function checkDataKept({ host, other }) {
  expect(host.runtime.erased.filter((uid) => !other.deleted.has(uid))).toEqual([]);
}

/** Describes resources apart from their uids, and from the names of revisions, which go by their content. */
function meaningOf(resources) {
  const describe = ({ kind, name, spec }) => {
    const { fields, role } = formOf(kind);
    const content = mapSpec(fields, spec, (field, value) => {
      const target = field.type === "reference" && resources.find((each) => each.name === value);
      return target ? describe(target) : value;
    });
    return { kind, name: role === "revision" ? undefined : name, content };
  };
  return resources.map((each) => canonicalJson(describe(each))).sort();
}
