import type { ScheduledEvent } from "../../../types/worker";
import { parseCron } from "../../forms/cron";
import { RuntimePlan } from "../runtime-contract";

const MINUTE = 60_000;

/** Finds the triggers that are due, once in each minute. Minutes that pass while the Host is down are skipped. */
export class CronClock {
  private minute = currentMinute();

  due(crons: RuntimePlan["crons"]): { worker: string; event: ScheduledEvent }[] {
    const scheduledTime = currentMinute();
    if (scheduledTime <= this.minute) return [];
    this.minute = scheduledTime;
    return crons
      .filter(({ cron, v2Days }) => parseCron(cron, v2Days)(new Date(scheduledTime)))
      .map(({ worker, cron }) => ({ worker, event: { cron, scheduledTime } }));
  }
}

function currentMinute(): number {
  return Math.floor(Date.now() / MINUTE) * MINUTE;
}
