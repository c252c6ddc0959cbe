/** Runs a task once for each key. A task that fails is forgotten, so that a later caller tries again. */
export class Memo<T> {
  private readonly tasks = new Map<string, Promise<T>>();

  get(key: string, start: () => Promise<T>): Promise<T> {
    if (!this.tasks.has(key)) {
      const task = start();
      this.tasks.set(key, task);
      task.catch(() => this.tasks.get(key) === task && this.tasks.delete(key));
    }
    return this.tasks.get(key)!;
  }

  /** Gives the task that was started for a key, if any, and forgets it. */
  take(key: string): Promise<T> | undefined {
    const task = this.tasks.get(key);
    this.tasks.delete(key);
    return task;
  }

  set(key: string, value: T): void {
    this.tasks.set(key, Promise.resolve(value));
  }
}

/** Keeps Node from treating a promise's failure as unhandled while nothing waits for it yet. */
export function inBackground<T>(task: Promise<T>): Promise<T> {
  task.catch(() => undefined);
  return task;
}

/** Waits for a task that another caller started, but only until this caller's own signal aborts. */
export async function untilAborted<T>(task: T | Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  let abort = () => {};
  const aborted = new Promise<never>((_, reject) => (abort = () => reject(signal.reason)));
  signal.addEventListener("abort", abort);
  return Promise.race([task, aborted]).finally(() => signal.removeEventListener("abort", abort));
}
