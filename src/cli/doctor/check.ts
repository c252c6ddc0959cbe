import { messageOf } from "../output";

export interface Finding {
  readonly status: "ok" | "warning" | "failed";
  readonly message: string;
}

export interface Check extends Finding {
  readonly name: string;
}

export const ok = (message: string): Finding => ({ status: "ok", message });
export const warning = (message: string): Finding => ({ status: "warning", message });
export const failed = (message: string): Finding => ({ status: "failed", message });

/** Runs a check, and reports a thrown error as a failed check. */
export async function check(name: string, test: () => Promise<Finding> | Finding): Promise<Check> {
  try {
    return { name, ...(await test()) };
  } catch (error) {
    return failure(name, error);
  }
}

export function failure(name: string, error: unknown): Check {
  return { name, ...failed(messageOf(error)) };
}
