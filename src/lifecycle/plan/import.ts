import { Resource } from "../../client/types";
import { describeForm, wireName } from "../../forms/identity";
import { parseImportId } from "../../forms/import-id";
import { Form } from "../../forms/types";
import { Declaration, Declarations } from "../declarations";
import { localSchema } from "../schema";
import { Needs } from "../session";
import { importedState } from "../state";
import { holdsUnknown, pick, State } from "../values";
import { defaultSpace, providerSpace } from "./target";

/** Reads the resource that an import id names. It changes nothing on the Host. */
export async function importResource(
  { client, declarations }: Needs<"client" | "declarations">,
  form: Form,
  id: string,
): Promise<State> {
  const target = parseImportId(form, id);
  const identity = target.identity ?? (await client.identityFor(form));
  const space = target.space ?? (target.uid ? "" : defaultSpace(client.settings));
  const address = { identity, space, name: target.uid ? "" : target.name!, uid: target.uid };
  const found = await client.wireOf(address).read(address, { signal: client.signal });
  if (!found) {
    throw new Error(
      `The Host has no ${target.uid ? `uid ${target.uid}` : `"${target.name}" in space "${space}"`} as ${describeForm(wireName(identity))}. ` +
        'Check the name and the space; "takoform inspect KIND NAME" looks on every lane.',
    );
  }
  if (found.name !== (target.name ?? found.name) || found.space !== (target.space ?? found.space)) {
    throw new Error(`uid ${found.uid} is ${found.space}/${found.name}. Correct the id.`);
  }
  return {
    ...importedState(found),
    ...declaredSettings(declarations, found),
    provider_space: providerSpace(client.settings, found.space),
  };
}

/** The settings that no Host holds are taken from the construct, so that matching props leave the plan empty. */
function declaredSettings(declarations: Declarations, { identity: { form }, space, name, spec }: Resource): State {
  const candidates = declarations.all.filter((each) => each.form === form && each.space === space);
  const alike = ({ config }: Declaration) =>
    config.name === null && (!form.artifact || config.manifest_digest === spec.manifestDigest);
  const unnamed = candidates.filter(alike);
  const match = candidates.find((each) => each.name === name) ?? (unnamed.length === 1 ? unnamed[0] : undefined);
  // Data is protected from the moment that a stack of constructs imports it.
  if (!match) return form.holdsData && declarations.all.length > 0 ? { deletion_protection: true } : {};
  const known = Object.keys(localSchema(form)).filter((attribute) => !holdsUnknown(match.config[attribute]));
  return pick(match.config, known);
}
