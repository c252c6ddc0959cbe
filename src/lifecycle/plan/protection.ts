import { constructIds, propName } from "../diagnostics";
import { State } from "../values";

/** Refuses to lose a store's data if either its state or its new configuration says that it is protected. */
export function refuseIfProtected(prior: State, action: string, config?: State): void {
  if (prior.deletion_protection !== true && config?.deletion_protection !== true) return;
  const path = JSON.stringify(constructIds(prior).join("/") || "its old path");
  throw new Error(
    `Deletion protection is on, and this plan would ${action}, with all its data. There are two ways on:\n` +
      `- To delete the data, set ${propName("deletion_protection", prior)} to false on the resource as it was, deploy, ` +
      "then make this change with the protection still off.\n" +
      `- To keep the data, undo this change, with "terraform untaint" if it is tainted. If you renamed or moved the ` +
      `construct, add movedFrom(${path}) on the new one.`,
  );
}
