import { formOf } from "../../forms/catalog";
import { show } from "../../forms/grammars";
import { ITakoformReference } from "../core/reference";

/** By the kind of their target, the lists of a WorkerVersion that hold bindings. */
const LISTS = new Map(
  Object.entries(formOf("WorkerVersion").fields).flatMap(([list, field]) =>
    field.type === "list" && field.fields.resource?.type === "reference"
      ? [[field.fields.resource.kind, list] as const]
      : [],
  ),
);

/** Sorts one map of bindings into the lists of a WorkerVersion. */
export function bindingLists(bindings: Record<string, ITakoformReference>): Record<string, object[]> {
  const lists: Record<string, object[]> = {};
  for (const name of Object.keys(bindings).sort()) {
    const resource = bindings[name];
    const list = LISTS.get(resource?.kind);
    if (!list)
      throw new Error(
        `The binding ${show(name)} must be one of ${[...LISTS.keys()].join(", ")}. Put plain values in vars.`,
      );
    (lists[list] ??= []).push({ name, resource });
  }
  return lists;
}
