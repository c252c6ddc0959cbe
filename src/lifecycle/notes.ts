import { join } from "node:path";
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
  /** By construct path, the name of its revision. */
  readonly names: Readonly<Record<string, string>>;
}

const NOTHING: Written = { revisions: [], data: {}, steps: [], releases: [], names: {} };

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
  private readonly names = new Map<string, string>();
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

  /** Notes the name that a revision's construct has in state. */
  named({ construct_path: path, revision_owner: owner }: State, name: string): void {
    if (owner && typeof path === "string") this.names.set(path, name);
  }

  /** The name that a revision's construct had when this folder last saw it. */
  lastName(config: State): string | undefined {
    return text(this.fromPlan().names[config.construct_path as string]);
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
    const names = Object.fromEntries(this.names);
    const seen = { revisions: [...this.revisions], data: Object.fromEntries(this.data) };
    const rest = this.applying
      ? { names: { ...this.fromPlan().names, ...names } }
      : { names, steps: this.steps, releases: this.released };
    writeJson(this.folder, this.file, { ...seen, ...rest });
  }

  private fromPlan(): Written {
    return (this.earlier ??= { ...NOTHING, ...readJson<Written>(join(this.folder, this.file)) });
  }
}
