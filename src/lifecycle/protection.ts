import { State } from "./values";

/** Refuses to lose the data of a resource whose state says that it is protected. */
export function refuseIfProtected(state: State, action: string): void {
  if (state.deletion_protection !== true) return;
  const path =
    String(state.construct_path ?? "")
      .split("/")
      .slice(1)
      .join("/") || "its old path";
  throw new Error(
    `Deletion protection is on, and this plan would ${action}, with all its data. There are two ways on:\n` +
      "- To delete the data, set deletionProtection to false on the construct as it was, deploy, then make this change.\n" +
      `- If you renamed or moved the construct, keep the data with movedFrom(${JSON.stringify(path)}) on the new one.`,
  );
}
