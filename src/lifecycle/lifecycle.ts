import { isDeepStrictEqual } from "node:util";
import { ConnectionError, isRefusal, printable } from "../client/errors";
import { Form } from "../forms/types";
import { admit, plannedOffering, unsentSecrets } from "./admission";
import { applyChange, applyCreate, applyDelete } from "./apply";
import { Diagnostic, explain, label } from "./diagnostics";
import { importResource } from "./import";
import { Entry, readEntries } from "./journal";
import { withOrigin } from "./origin";
import { Plan, planChange, planCreate, touchesHost } from "./plan";
import { refuseIfProtected } from "./protection";
import { refresh } from "./refresh";
import { Session, SessionOptions } from "./session";
import { addressOf, upgradeState } from "./state";
import { findStrays, labelOf } from "./strays";
import { validateConfig } from "./validate";
import { State } from "./values";

export interface Result {
  readonly state: State | null;
  readonly diagnostics: readonly Diagnostic[];
}

export interface PlanResult extends Result {
  readonly replace?: readonly string[];
}

/** Every step that Terraform asks of a provider, for every Form. A step reports failure in diagnostics, and never throws. */
export class Lifecycle {
  /** The session that this start has opened for the next one. */
  opened?: Session;
  private configured?: Session;
  private hostFaultReported = false;
  private unanswered?: Entry[];

  /** `inherited` is what the start just before this one has opened. */
  constructor(private readonly inherited?: Session) {}

  /** Terraform validates in one start and plans in the next. This lets the Host work on the refresh meanwhile. */
  expectRefresh(options: SessionOptions, config: State): void {
    if (this.configured) return;
    this.opened = new Session(options);
    this.opened.foresight.expectRefresh(config);
  }

  async configure(options: SessionOptions): Promise<Result> {
    return this.step("Cannot use the Takoform Host", undefined, null, async () => {
      const { inherited } = this;
      this.configured = inherited && isDeepStrictEqual(inherited.options, options) ? inherited : new Session(options);
      const strays = await findStrays(this.configured);
      const detail =
        `${strays.join("\n")}\nThey are not in the stack now. Any that this deploy does not delete stay on the Host: ` +
        "declare and import them, to keep them or to destroy them.";
      const warnings =
        strays.length > 0 ? [this.diagnostic("warning", "An interrupted deploy left resources behind", detail)] : [];
      return { state: null, diagnostics: warnings };
    });
  }

  validate(form: Form, config: State, dataFolder: string): Promise<Result> {
    return this.step(`Invalid ${label(form, config)}`, form, null, async () => {
      validateConfig(form, config);
      return { state: null, diagnostics: this.configured ? [] : this.warnIfHalfMade(config, dataFolder) };
    });
  }

  upgrade(form: Form, version: number, stored: State): Promise<Result> {
    return this.step(`Cannot open the state of ${label(form, stored)}`, form, null, async () => {
      const state = upgradeState(form, version, stored);
      this.configured?.observe(form, state);
      return { state, diagnostics: [] };
    });
  }

  read(form: Form, prior: State): Promise<Result> {
    return this.step(`Cannot read ${label(form, prior)}`, form, prior, async () => {
      const { state, warning } = await refresh(this.session, form, prior).catch(
        this.unlessReported({ state: prior, warning: "" }),
      );
      return {
        state,
        diagnostics: this.warnings(`${label(form, prior)} needs repair`, warning),
      };
    });
  }

  /** `replaced` is the state that this resource takes the place of, when Terraform plans the second half of a replacement. */
  plan(form: Form, prior: State | null, config: State | null, replaced?: State): Promise<PlanResult> {
    return this.step(`Cannot plan ${label(form, prior ?? config)}`, form, prior, async () => {
      if (config === null) {
        refuseIfProtected(prior ?? {}, "delete it");
        if (prior) this.configured?.notes.releases(form, prior, true);
        return { state: null, diagnostics: [] };
      }
      if (prior === null) refuseIfProtected(replaced ?? {}, "replace it");
      const { planned, replace, warning } = await (prior
        ? this.planExisting(form, prior, config)
        : this.planNew(form, config));
      return {
        state: planned,
        replace,
        diagnostics: this.warnings(`${label(form, config)} gets no secret values`, warning),
      };
    });
  }

  async apply(form: Form, prior: State | null, planned: State | null): Promise<Result> {
    const action = planned === null ? "delete" : prior === null ? "create" : "update";
    const subject = label(form, planned ?? prior);
    return this.step(`Cannot ${action} ${subject}`, form, prior, async () => {
      if (planned && !touchesHost(planned)) return { state: planned, diagnostics: [] };
      if (planned) this.session.unfinished.refuseReferrer(form, planned);
      if (planned) this.session.headStart.beginWrite(planned);
      else this.session.headStart.beginDelete(form, prior!);
      const { error, warning, ...applied } = await (planned === null
        ? applyDelete(this.session, form, prior!)
        : prior === null
          ? applyCreate(this.session, form, planned)
          : applyChange(this.session, form, prior, planned));
      const state = prior ? applied.state : withOrigin(applied.state, this.session.client.settings.origin);
      if (error)
        return { state, diagnostics: [this.diagnostic("error", `Cannot ${action} ${subject}`, explain(error, form))] };
      return {
        state,
        diagnostics: warning ? [this.diagnostic("warning", `${subject} is not finished`, explain(warning, form))] : [],
      };
    });
  }

  import(form: Form, id: string): Promise<Result> {
    return this.step(`Cannot import the ${form.kind}`, form, null, async () => ({
      state: await importResource(this.session, form, id),
      diagnostics: [],
    }));
  }

  /** Ends every request and wait at once. Steps under way return with what they know. */
  async stop(): Promise<void> {
    await this.configured?.client.stop();
  }

  /** Terraform has ended the plugin normally. */
  async close(): Promise<void> {
    await this.configured?.close();
  }

  private get session(): Session {
    if (!this.configured)
      throw new Error("The provider's settings are not known yet. Deploy what they depend on first.");
    return this.configured;
  }

  /** A destroy passes over whatever state lacks, and only validates it. So this is the one chance to speak of it. */
  private warnIfHalfMade({ construct_path: path }: State, dataFolder: string): Diagnostic[] {
    this.unanswered ??= readEntries(dataFolder).filter((entry) => !entry.handedOver);
    const warn = (entry: Entry) =>
      this.diagnostic(
        "warning",
        `An interrupted deploy may have made ${labelOf(entry)}`,
        `A deploy to ${entry.origin} takes it up. A destroy misses it unless state has it, so deploy first.`,
      );
    return this.unanswered.filter((entry) => path && entry.settings.construct_path === path).map(warn);
  }

  private async planNew(form: Form, config: State): Promise<Plan> {
    const planned = await planCreate(this.session, form, config);
    this.session.notes.planned(config);
    const check = async (): Promise<Plan> => {
      const identity = await this.session.client.identityFor(form);
      this.session.foresight.support(config, identity.lane);
      const [offering] = await Promise.all([
        plannedOffering(this.session, identity, planned),
        admit(this.session, identity, config, planned),
      ]);
      return { planned: { ...planned, ...offering }, replace: [], warning: unsentSecrets(identity, planned) };
    };
    return check().catch(this.unlessReported({ planned, replace: [] }));
  }

  private async planExisting(form: Form, prior: State, config: State): Promise<Plan> {
    const { identity } = addressOf(form, prior);
    const plan = await planChange(this.session, form, prior, config);
    if (touchesHost(plan.planned)) this.session.notes.releases(form, prior, plan.replace.length > 0);
    if (touchesHost(plan.planned) && plan.replace.length === 0) {
      this.session.notes.planned({ ...prior, construct_path: config.construct_path });
      await admit(this.session, identity, config, plan.planned).catch(this.unlessReported(undefined));
    }
    return plan;
  }

  /** A Host that is down or refuses the token fails the whole plan, and saying so once is enough. */
  private unlessReported<T>(fallback: T): (error: unknown) => T {
    return (error) => {
      const general = error instanceof ConnectionError || isRefusal(error, "denied");
      if (general && this.hostFaultReported) return fallback;
      this.hostFaultReported ||= general;
      throw error;
    };
  }

  private async step<T extends Result>(
    summary: string,
    form: Form | undefined,
    kept: State | null,
    task: () => Promise<T>,
  ): Promise<T | Result> {
    try {
      return await task();
    } catch (error) {
      return { state: kept, diagnostics: [this.diagnostic("error", summary, explain(error, form))] };
    }
  }

  private warnings(summary: string, detail: string | undefined): Diagnostic[] {
    return detail ? [this.diagnostic("warning", summary, detail)] : [];
  }

  private diagnostic(severity: Diagnostic["severity"], summary: string, detail: string): Diagnostic {
    return {
      severity,
      summary: printable(summary),
      detail: this.configured?.client.safeMessage(detail) ?? printable(detail),
    };
  }
}
