import { ArtifactLimits } from "../../forms/artifact";
import { describeForm } from "../../forms/identity";
import { Form, Identity, Spec } from "../../forms/types";
import { parse, query } from "../api";
import { HostError } from "../errors";
import { Memo } from "../memo";
import { Availability, Profile, Profiles, ServiceSupport } from "./documents";

/** What a Host says that it supports on a FormRef lane. Each question is asked once. */
export class Support {
  private readonly answers = new Memo<unknown>();

  /** `get` requests a path under the lane's API. */
  constructor(private readonly get: (path: string) => Promise<unknown>) {}

  async lacks(identity: Identity, spec: Spec, space?: string): Promise<string[]> {
    const name = describeForm(identity.ref!);
    const [profile, available] = await Promise.all([this.profile(identity), this.isAvailable(identity, space)]);
    if (!profile?.operations.includes("create")) return [`The Host does not support ${name}.`];
    if (!available) return [`The Host has not made ${name} available to you in space "${space}". Ask its operator.`];
    const needed = ((spec.externalServices ?? []) as Spec[]).filter(
      ({ service, required }) => typeof service === "string" && required !== false,
    );
    const services = await Promise.all(needed.map(({ service }) => this.serviceProblems(service as string)));
    return [...profileProblems(identity.form, profile, spec), ...services.flat()];
  }

  async artifactLimits(identity: Identity): Promise<ArtifactLimits> {
    const limits = (await this.profile(identity))?.limits;
    return { maxFiles: limits?.maximumBundleFiles, maxBytes: limits?.maximumBundleBytes };
  }

  private ask<T>(path: string, read: (json: unknown) => T): Promise<T> {
    return this.answers.get(path, () => this.get(path).then(read)) as Promise<T>;
  }

  private async profile(identity: Identity): Promise<Profile | undefined> {
    const { profiles } = await this.ask("/support/forms", (json) => parse(Profiles, json, "the support profiles"));
    return profiles.find(({ formRef }) => formRef && describeForm(formRef) === describeForm(identity.ref!));
  }

  private async isAvailable({ lane, ref }: Identity, space?: string): Promise<boolean> {
    if (!lane.listsForms || space === undefined) return true;
    const { forms } = await this.ask(`/forms?${query({ space })}`, (json) => parse(Availability, json, "the Forms"));
    const found = forms.find(({ identity }) => describeForm(identity.formRef) === describeForm(ref!));
    return found !== undefined && found.executable && found.activated && found.availableToPrincipal;
  }

  private async serviceProblems(protocol: string): Promise<string[]> {
    const read = (json: unknown) => parse(ServiceSupport, json, "a service profile").satisfiable;
    const satisfiable = await this.ask(`/support/standard-services/${encodeURIComponent(protocol)}`, read).catch(
      (error: unknown) => {
        // takoserver has no such route.
        if (error instanceof HostError && error.facts.status === 404) return false;
        throw error;
      },
    );
    return satisfiable ? [] : [`The Host cannot provide the external service ${protocol}.`];
  }
}

/** Where a spec goes beyond what a Host's support profile declares. */
function profileProblems(form: Form, profile: Profile, spec: Spec): string[] {
  return Object.entries(form.fields).flatMap(([name, { binding }]) => {
    const values = [spec[name] ?? []].flat() as unknown[];
    const allowed = profile.supportedEnums?.[name];
    const { minimum = -Infinity, maximum = Infinity } = profile.supportedRanges?.[name] ?? {};
    if (binding && values.length > 0 && profile.supportedBindings?.every((each) => !each.startsWith(`${binding}@`))) {
      return [`The Host does not support ${name} (${binding}).`];
    }
    if (values.length > (profile.limits?.[name] ?? Infinity)) {
      return [`${name} has ${values.length} entries, and the Host supports ${profile.limits![name]}.`];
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
