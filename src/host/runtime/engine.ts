import { setTimeout as sleep } from "node:timers/promises";
import { RuntimePlan, RuntimeRefusal } from "../runtime-contract";
import { CronClock } from "./cron-clock";
import { RuntimeOptions, WorkerdProcess } from "./workerd-process";

const TICK_MILLISECONDS = 250;

/** Keeps a workerd running with the latest plan, and gives it the time for crons and queues. */
export class Engine {
  private plan: RuntimePlan = { workers: [], routes: [], crons: [], queues: [] };
  private running?: Promise<WorkerdProcess>;
  private applying: Promise<unknown> = Promise.resolve();
  private closed = false;
  private readonly clock = new CronClock();

  constructor(private readonly options: RuntimeOptions) {}

  async start(): Promise<void> {
    await this.workerd();
    void this.keepTime();
  }

  /** The running workerd. If the last one has ended, this starts another. */
  workerd(): Promise<WorkerdProcess> {
    if (this.closed) return Promise.reject(new Error("The runtime is closed."));
    return (this.running ??= this.launch());
  }

  /** Plans are sent one at a time, so that an older one never overtakes a newer. */
  apply(plan: RuntimePlan): Promise<void> {
    this.plan = plan;
    const applied = this.applying.then(async () => (await this.workerd()).call("apply", this.plan));
    this.applying = applied.catch(() => undefined);
    return applied;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.running?.then(
      (workerd) => workerd.stop(),
      () => undefined,
    );
  }

  private async launch(): Promise<WorkerdProcess> {
    let workerd: WorkerdProcess | undefined;
    const onExit = () => {
      if (!workerd || this.closed) return;
      this.running = undefined;
      void workerd.stop();
    };
    try {
      workerd = await WorkerdProcess.start(this.options, onExit);
      await workerd.call("apply", this.plan);
      return workerd;
    } catch (error) {
      await workerd?.stop();
      this.running = undefined;
      throw error;
    }
  }

  private async keepTime(): Promise<void> {
    while (!this.closed) {
      await this.tick().catch((error: Error) => this.closed || this.options.log(`[workerd] ${error.message}`));
      await sleep(TICK_MILLISECONDS, undefined, { ref: false });
    }
  }

  /** All Workers share one thread, so an endless loop in one of them shows as a tick that gets no answer. */
  private async tick(): Promise<void> {
    const { stallSeconds = 30 } = this.options;
    const workerd = await this.workerd();
    const watchdog = setTimeout(() => {
      void workerd.stop(new RuntimeRefusal(`Code ran for ${stallSeconds} s without a pause, so it was stopped.`));
    }, stallSeconds * 1000);
    try {
      await workerd.call("tick");
      for (const { worker, event } of this.clock.due(this.plan.crons)) await workerd.call("schedule", worker, event);
    } finally {
      clearTimeout(watchdog);
    }
  }
}
