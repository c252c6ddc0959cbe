import { IncarnationError, isRefusal } from "../client/errors";
import { Form } from "../forms/types";
import { NO_ADDRESS } from "./admission";
import { importLine } from "./create";
import { State, text } from "./values";

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
}

/** Names a resource as its user knows it. */
export function label(form: Form, state: State | null): string {
  const [name, path] = [text(state?.name), text(state?.construct_path)];
  return [form.kind, name && `"${name}"`, path && `at ${path}`].filter(Boolean).join(" ");
}

/** The cause of a failure, and its repair. */
export function explain(error: unknown, form?: Form): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof IncarnationError) {
    return (
      `${error.message} It was left alone, and state is kept. There are three repairs:\n` +
      `- Import the new one: remove this resource from state with "terraform state rm", then use ${importLine(error.found)}.\n` +
      `- Restore the old one, uid ${error.recordedUid}, on the Host.\n` +
      `- Delete the new one, uid ${error.found.uid}, if nobody needs it, and deploy again.`
    );
  }
  // An aborted wait only says that it was aborted. Its cause says why.
  if (error.name === "AbortError" && error.cause) return explain(error.cause, form);
  const hint = form && hintFor(form, error);
  return [error.message, hint, error.cause && explain(error.cause, form)].filter(Boolean).join("\n");
}

function hintFor(form: Form, error: unknown): string | undefined {
  if (form.assignsAddress && isRefusal(error, "unsupported")) return NO_ADDRESS;
  if (!form.fields.className || !isRefusal(error, "invalid", "unsupported", "in-use")) return undefined;
  return "If the worker's live code lacks the class, deploy the class first, and then this resource and its binding.";
}
