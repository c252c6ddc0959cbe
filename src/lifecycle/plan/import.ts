import { Resource } from "../../client/types";
import { defaultIdentity, describeForm, opaqueIdentity, wireName } from "../../forms/identity";
import { parseImportId } from "../../forms/import-id";
import { Form, Identity } from "../../forms/types";
import { Declaration, Declarations } from "../declarations";
import { localSchema } from "../schema";
import { importedState } from "../state";
import { holdsUnknown, pick, State } from "../values";
import { LaneNeeds, stackLane } from "./lane";
import { defaultSpace, providerSpace } from "./recorded-settings";

/** Reads the resource that an import id names. It changes nothing on the Host. */
export async function importResource(needs: LaneNeeds, form: Form, id: string): Promise<State> {
  const { client, declarations } = needs;
  const target = parseImportId(form, id);
  const identity = target.identity ?? (await identityToTry(needs, form, id));
  const space = target.space ?? (target.uid ? "" : defaultSpace(client.settings));
  const address = { identity, space, name: target.uid ? "" : target.name!, uid: target.uid };
  const found = await client.wireOf(address).read(address, { signal: client.signal });
  if (!found || found.identity !== (target.identity ?? found.identity)) {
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

/** Where to look for an id that names no exact Form: on the stack's lane, in any version, or at a FormResource's URL. */
async function identityToTry(needs: LaneNeeds, form: Form, id: string): Promise<Identity> {
  const declared = needs.declarations.all.filter((each) => each.form === form);
  const declaration =
    declared.find(({ importId, name }) => importId === id || name === id.split("/").at(-1)) ?? declared[0];
  if (form.opaque && declaration) return opaqueIdentity(declaration.config.form_url as string);
  const identity = !form.opaque && defaultIdentity(form, await stackLane(needs, declaration));
  if (identity) return identity;
  throw new Error(
    `This id does not say which exact ${form.kind} it is. Build the id with ImportId, or give it as JSON.`,
  );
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
