import { ARTIFACT_URL, show } from "../../forms/grammars";
import { findIdentity, opaqueIdentity } from "../../forms/identity";
import { Identity } from "../../forms/types";
import { Core } from "../core/core";
import { Refusal } from "../refusal";

/** The Form at this URL, if its resources can be created and updated. Reads and deletes work for any stored Form. */
export function supportedIdentity(core: Core, url: string): Identity | undefined {
  const { extraForms, formVersions } = core.settings;
  const isExtra = extraForms.includes(url) && ARTIFACT_URL.pattern.test(url);
  const identity = findIdentity(url) ?? (isExtra ? opaqueIdentity(url) : undefined);
  if (identity?.url === undefined || !core.supports(identity)) return undefined;
  return (formVersions[identity.form.kind]?.includes(identity.version) ?? true) ? identity : undefined;
}

export function requireSupported(core: Core, url: string): Identity {
  const identity = supportedIdentity(core, url);
  if (identity) return identity;
  throw new Refusal("unknownForm", `This Host does not create or update resources of ${show(url)}.`);
}
