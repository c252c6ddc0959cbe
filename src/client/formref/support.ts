import { Form, Spec } from "../../forms/types";
import { Profile } from "./documents";

/** Where a spec goes beyond what a Host's support profile declares. */
export function profileProblems(form: Form, profile: Profile, spec: Spec): string[] {
  return Object.entries(form.fields).flatMap(([name, { binding }]) => {
    const values = [spec[name] ?? []].flat() as unknown[];
    const allowed = profile.supportedEnums?.[name];
    const { minimum = -Infinity, maximum = Infinity } = profile.supportedRanges?.[name] ?? {};
    if (binding && values.length > 0 && profile.supportedBindings?.every((each) => !each.startsWith(`${binding}@`))) {
      return [`The Host does not support ${name} (${binding}).`];
    }
    return values.flatMap((value) => {
      if (typeof value === "string" && allowed && !allowed.includes(value)) {
        return [`The Host does not support "${value}" in ${name}, only ${allowed.join(", ")}.`];
      }
      const outside = typeof value === "number" && (value < minimum || value > maximum);
      return outside ? [`${name} is ${value}, and the Host supports ${minimum} to ${maximum}.`] : [];
    });
  });
}
