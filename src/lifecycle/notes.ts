import { join } from "node:path";
import { Address } from "../client/types";
import { Form } from "../forms/types";
import { nameKey } from "./holds";
import { readJson, writeJson } from "./json-files";
import { Release, releaseOf } from "./lineup";
import { IDENTITY_ATTRIBUTES } from "./schema";
import { pick, State, text } from "./values";

interface Written {
  readonly revisions: readonly string[];
  readonly data: Readonly<Record<string, string>>;
  readonly steps: readonly State[];
  readonly releases: readonly Release[];
  /** By construct path, where its resource was last seen. */
  readonly places: Readonly<Record<string, Place | undefined>>;
}

export interface Place {
  readonly lane: string;
  readonly name: string;
}

const NOTHING: Written = { revisions: [], data: {}, steps: [], releases: [], places: {} };

const STEP_ATTRIBUTES = ["construct_path", "space", "name", "uid", "generation", ...IDENTITY_ATTRIBUTES];

/**
 * What one start of the plugin leaves for the next: above all a plan for its apply, which is shown only the resources
 * that change. None of it stands in for a Host's answer.
 */
export class Notes {
  private readonly revisions = new Set<string>();
  private readonly data = new Map<string, string>();
  private readonly steps: State[] = [];
  private readonly released: Release[] = [];
  private readonly places = new Map<unknown, Place | undefined>();
  private earlier?: Written;
  private applying = false;

  constructor(
    private readonly folder: string,
    private readonly file: string,
  ) {}

  /** Notes a resource that is in state, or has just been made. */
  record(form: Form, state: State): void {
    const uid = text(state.uid);
    if (form.role === "revision" && uid) this.revisions.add(uid);
    if (form.holdsData && uid) this.data.set(nameKey(form.kind, text(state.space), text(state.name)), uid);
  }

  /** Notes that the plan creates a resource, given its configuration, or updates one, given its state. */
  planned(state: State): void {
    if (text(state.construct_path))
      this.steps.push(pick(state, text(state.uid) ? STEP_ATTRIBUTES : ["construct_path"]));
  }

  /** Notes that the plan deletes or updates a resource that is in state. */
  releases(form: Form, prior: State, deleted: boolean): void {
    this.released.push(releaseOf(form, prior, deleted));
  }

  /** What the last plan is to do. Only an apply asks. */
  forApply(): Pick<Written, "steps" | "releases"> {
    this.applying = true;
    return this.fromPlan();
  }

  /** Notes where a construct's resource is. */
  seen({ construct_path: path }: State, { identity, name }: Address): void {
    if (path) this.places.set(path, { lane: identity.lane.name, name });
  }

  /** Notes a delete. A revision's successor may be known by now, and stays. */
  gone(state: State): void {
    if (this.lastSeen(state)?.name === state.name) this.places.set(state.construct_path, undefined);
  }

  lastSeen({ construct_path: path }: State): Place | undefined {
    return this.places.has(path) ? this.places.get(path) : this.fromPlan().places[path as string];
  }

  /** Whether state has this revision, if only as a replaced one that awaits deletion. */
  holdsRevision(uid: string): boolean {
    return this.revisions.has(uid) || this.fromPlan().revisions.includes(uid);
  }

  /** The uid that state has for a resource that holds data. */
  dataUid(kind: string, space: string, name: string): string | undefined {
    const key = nameKey(kind, space, name);
    return this.data.get(key) ?? this.fromPlan().data[key];
  }

  close(): void {
    writeJson(this.folder, this.file, {
      revisions: [...this.revisions],
      data: Object.fromEntries(this.data),
      places: { ...this.fromPlan().places, ...Object.fromEntries(this.places) },
      ...(!this.applying && { steps: this.steps, releases: this.released }),
    });
  }

  private fromPlan(): Written {
    return (this.earlier ??= { ...NOTHING, ...readJson<Written>(join(this.folder, this.file)) });
  }
}
