import { Address, Resource } from "../client/types";
import { TOTAL_WEIGHT } from "../forms/catalog";
import { text } from "../lifecycle/values";

/** A resource as `status` and `inspect` show it. */
export interface Report {
  readonly kind: string;
  readonly name: string;
  readonly space: string;
  readonly lane: string;
  readonly uid?: string;
  readonly generation?: string;
  readonly ready: boolean;
  readonly reason: string;
  readonly message?: string;
  readonly url?: string;
  readonly traffic?: readonly { readonly workerVersion: string; readonly weight: number }[];
  readonly pendingOperation?: string;
}

export function reportOf(resource: Resource): Report {
  const { identity, generation, ready, reason, spec, outputs, conditions, pendingOperation } = resource;
  const domain = text(spec.hostname);
  const conditionMessage = conditions.find(({ status, message }) => status !== "True" && message)?.message;
  return {
    ...addressFields(resource),
    generation,
    ready,
    reason,
    message: resource.failure ?? resource.drift?.detail ?? (ready ? undefined : conditionMessage),
    url: text(outputs.url) ?? (domain && `https://${domain}/`),
    traffic: identity.form.role === "deployment" ? (spec.versions as Report["traffic"]) : undefined,
    pendingOperation,
  };
}

export function addressFields({ identity, name, space, uid }: Address): Omit<Report, "ready" | "reason"> {
  return { kind: identity.form.kind, name, space, lane: identity.lane.name, uid };
}

/** The lines of a resource's details: its URL, traffic shares, pending Operation and message. */
export function detailsOf({ url, traffic = [], pendingOperation, message }: Report): string[] {
  const shares = traffic.map(({ workerVersion, weight }) => `${(weight * 100) / TOTAL_WEIGHT}% ${workerVersion}`);
  const pending = pendingOperation && `operation ${pendingOperation} is pending`;
  return [url, ...shares, pending, message].filter((line) => line !== undefined);
}
