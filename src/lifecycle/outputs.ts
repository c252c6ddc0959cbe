import { ASSIGNED_HOSTNAME, grammarProblem, show } from "../forms/grammars";
import { Form } from "../forms/types";
import { ProtocolError } from "../client/errors";

/** Refuses an assigned address that is not in the one form that the protocol allows. */
export function checkOutputs(form: Form, { hostname, url }: Readonly<Record<string, unknown>>): void {
  if (!form.assignsAddress) return;
  const problem = grammarProblem("the output hostname", hostname, ASSIGNED_HOSTNAME);
  if (problem) throw new ProtocolError(problem);
  if (url !== `https://${hostname as string}/`) {
    throw new ProtocolError(
      `the output url is ${show(url)}. It must be https://, the hostname ${show(hostname)}, and /.`,
    );
  }
}
