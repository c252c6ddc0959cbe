/** Starts a task once for each key. A task that nobody waits for may fail unseen. */
export class Memo<T> {
  private readonly tasks = new Map<string, Promise<T>>();

  get(key: string, start: () => Promise<T>): Promise<T> {
    const task = this.tasks.get(key) ?? unattended(start());
    this.tasks.set(key, task);
    return task;
  }

  /** Hands over a task that was started, and forgets it. */
  take(key: string): Promise<T> | undefined {
    const task = this.tasks.get(key);
    this.tasks.delete(key);
    return task;
  }

  set(key: string, value: T): void {
    this.tasks.set(key, Promise.resolve(value));
  }
}

/** Lets a promise fail before, or without, anything waiting for it. */
export function unattended<T>(task: Promise<T>): Promise<T> {
  task.catch(() => undefined);
  return task;
}
