// The guest is the wrapper around the user's code. It runs first in each version's isolate, and gives that code
// Takoform's runtime API.
import { WorkerEntrypoint } from "cloudflare:workers";
import type { ExecutionContext, ExportedHandler, QueueBatch, ScheduledEvent } from "../../../../types/worker";
import type { BundleExports } from "../../runtime-contract";
import { Binding, createBinding, createBatchMethods } from "./guest-bindings";
import { captureConsole, logUncaught } from "./guest-console";

const HANDLERS = ["fetch", "scheduled", "queue"] as const;

export interface GuestEnv {
  readonly vars: Readonly<Record<string, unknown>>;
  readonly bindings: readonly Binding[];
}

export type Delivery = Pick<QueueBatch, "batchId" | "queue" | "messages">;

/**
 * The guest's methods that the supervisor calls. The guest logs a handler's errors, since only it has their full stack.
 */
export interface Guest {
  describe(): BundleExports;
  fetch(request: Request): Promise<Response>;
  runScheduled(event: ScheduledEvent): Promise<void>;
  /** Resolves to whether the handler succeeded. */
  runQueue(delivery: Delivery, settlement: object): Promise<boolean>;
}

captureConsole();

export function createEntrypoint(main: Record<string, unknown>): new () => Guest {
  const handlers = main.default as Required<ExportedHandler>;
  let environment: object | undefined;

  return class extends WorkerEntrypoint<unknown, GuestEnv> implements Guest {
    describe() {
      if (typeof handlers !== "object" || handlers === null) {
        throw new Error("The main module's default export must be an object, such as { fetch(request, env, ctx) {} }.");
      }
      return {
        handlers: HANDLERS.filter((name) => Object.hasOwn(handlers, name) && typeof handlers[name] === "function"),
        classes: Object.keys(main).filter((name) => typeof main[name] === "function" && main[name].prototype),
      };
    }

    async fetch(request: Request) {
      try {
        const response: unknown = await handlers.fetch(request, ...this.#arguments());
        if (response instanceof Response) return response;
        throw new TypeError("The fetch handler must return a Response.");
      } catch (error) {
        logUncaught(error);
        return new Response("Internal Server Error\n", { status: 500 });
      }
    }

    async runScheduled(event: ScheduledEvent) {
      await succeeds(() => handlers.scheduled(event, ...this.#arguments()));
    }

    async runQueue(delivery: Delivery, settlement: object) {
      const { methods, finish } = createBatchMethods(settlement);
      const succeeded = await succeeds(() => handlers.queue({ ...delivery, ...methods }, ...this.#arguments()));
      await finish();
      return succeeded;
    }

    #arguments(): [object, ExecutionContext] {
      const { vars, bindings } = this.env;
      environment ??= {
        ...vars,
        ...Object.fromEntries(bindings.map((binding) => [binding.name, createBinding(binding)])),
      };
      return [environment, { waitUntil: (task) => this.ctx.waitUntil(succeeds(() => task)) }];
    }
  };
}

async function succeeds(work: () => unknown): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    logUncaught(error);
    return false;
  }
}
