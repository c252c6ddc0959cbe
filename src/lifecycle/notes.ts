import { join } from "node:path";
import { Form } from "../forms/types";
import { readJson, writeJson } from "./json-files";
import { IDENTITY_ATTRIBUTES } from "./schema";
import { pick, State, text } from "./values";

interface Written {
  readonly revisions: readonly string[];
  readonly data: Readonly<Record<string, string>>;
  readonly steps: readonly State[];
}

const STEP_ATTRIBUTES = ["construct_path", "space", "name", "uid", "generation", ...IDENTITY_ATTRIBUTES];

/**
 * What a plan leaves for its apply, which is another process and is shown only the resources that change. None of it
 * stands in for a Host's answer.
 */
export class Notes {
  private readonly revisions = new Set<string>();
  private readonly data = new Map<string, string>();
  private readonly steps: State[] = [];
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
    if (form.holdsData && uid) this.data.set(keyOf(form.kind, text(state.space), text(state.name)), uid);
  }

  /** Notes that the plan creates a resource, given its configuration, or updates one, given its state. */
  planned(state: State): void {
    if (text(state.construct_path))
      this.steps.push(pick(state, text(state.uid) ? STEP_ATTRIBUTES : ["construct_path"]));
  }

  /** The steps of the last plan, the first time that an apply asks. */
  takeSteps(): readonly State[] {
    const steps = this.applying ? [] : this.fromPlan().steps;
    this.applying = true;
    return steps;
  }

  /** Whether state has this revision, if only as a replaced one that awaits deletion. */
  holdsRevision(uid: string): boolean {
    return this.revisions.has(uid) || this.fromPlan().revisions.includes(uid);
  }

  /** The uid that state has for a resource that holds data. */
  dataUid(kind: string, space: string, name: string): string | undefined {
    const key = keyOf(kind, space, name);
    return this.data.get(key) ?? this.fromPlan().data[key];
  }

  close(): void {
    const steps = this.applying ? [] : this.steps;
    writeJson(this.folder, this.file, { revisions: [...this.revisions], data: Object.fromEntries(this.data), steps });
  }

  private fromPlan(): Written {
    return (this.earlier ??= readJson<Written>(join(this.folder, this.file)) ?? { revisions: [], data: {}, steps: [] });
  }
}

function keyOf(kind: string, space?: string, name?: string): string {
  return `${kind}/${space}/${name}`;
}
