import pLimit from "p-limit";

/** Runs the tasks that share a key one after another. */
export class Locks {
  private readonly queues = new Map<string, { limit: pLimit.Limit; tasks: number }>();

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const queue = this.queues.get(key) ?? { limit: pLimit(1), tasks: 0 };
    this.queues.set(key, queue);
    queue.tasks++;
    try {
      return await queue.limit(task);
    } finally {
      if (--queue.tasks === 0) this.queues.delete(key);
    }
  }
}
