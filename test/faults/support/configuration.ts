import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RESOURCE_TYPES } from "../../../src/forms/catalog";
import { isRecord } from "../../../src/forms/json";
import { resourceSchema } from "../../../src/lifecycle/schema";
import { isUnknown, pick, UNKNOWN } from "../../../src/lifecycle/values";

const REFERENCE = /\$\{(\w+\.[\w-]+)\.(\w+)\}/g;

/** The resource blocks of a synthesised stack, by address. As in Terraform, `dependencies` are transitive. */
export function readBlocks(directory) {
  const { resource = {}, import: imports = [] } = JSON.parse(readFileSync(join(directory, "cdk.tf.json"), "utf8"));
  const blocks = new Map();
  for (const form of RESOURCE_TYPES) {
    for (const [id, written] of Object.entries(resource[form.terraformType] ?? {})) {
      const address = `${form.terraformType}.${id}`;
      const attributes = pick(written, Object.keys(resourceSchema(form)));
      const used = Array.from(JSON.stringify(attributes).matchAll(REFERENCE), (match) => match[1]);
      const dependencies = new Set([...used, ...(written.depends_on ?? [])]);
      const createsFirst = written.lifecycle.create_before_destroy === true;
      const importId = imports.find(({ to }) => to === address)?.id;
      blocks.set(address, { address, form, attributes, dependencies, createsFirst, importId });
    }
  }
  for (const { dependencies, createsFirst } of blocks.values()) {
    for (const address of dependencies) {
      for (const indirect of blocks.get(address).dependencies) dependencies.add(indirect);
      blocks.get(address).createsFirst ||= createsFirst;
    }
  }
  return blocks;
}

/** Fills in references. `lookUp` gives an attribute of the resource at an address. */
export function evaluate(value, lookUp) {
  if (Array.isArray(value)) return value.map((each) => evaluate(each, lookUp));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, evaluate(each, lookUp)]));
  }
  if (typeof value !== "string") return value;
  const resolve = (_, address, attribute) => lookUp(address, attribute);
  const unknown = [...value.matchAll(REFERENCE)].some((match) => isUnknown(resolve(...match)));
  return unknown ? UNKNOWN : value.replace(REFERENCE, resolve);
}

/** Throws where `actual` departs from a value that the plan already knew. */
export function checkAgreement(planned, actual, path) {
  if (isUnknown(planned)) return;
  if (typeof planned === "object" && typeof actual === "object" && planned && actual) {
    for (const key of Object.keys({ ...planned, ...actual }))
      checkAgreement(planned[key], actual[key], `${path}.${key}`);
  } else if ((planned ?? null) !== (actual ?? null)) {
    throw new Error(`${path} was planned as ${JSON.stringify(planned)}, and became ${JSON.stringify(actual)}.`);
  }
}
