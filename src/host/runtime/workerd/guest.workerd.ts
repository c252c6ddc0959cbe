// Runs inside each version's isolate, before the user's code, and gives that code Takoform's runtime API.
import { WorkerEntrypoint } from "cloudflare:workers";
import type { ExecutionContext, ExportedHandler, QueueBatch, ScheduledEvent } from "../../../../types/worker";
import type { BundleExports } from "../../runtime-contract";
import { Binding, project, projectSettlement } from "./guest-bindings";
import { captureConsole, logUncaught } from "./guest-console";

const HANDLERS = ["fetch", "scheduled", "queue"] as const;

export interface GuestEnv {
  readonly vars: Readonly<Record<string, unknown>>;
  readonly bindings: readonly Binding[];
}

export type Delivery = Pick<QueueBatch, "batchId" | "queue" | "messages">;

/** What the supervisor calls. A handler's own errors are logged here, where their stack is whole. */
export interface Guest {
  describe(): BundleExports;
  fetch(request: Request): Promise<Response>;
  runScheduled(event: ScheduledEvent): Promise<void>;
  /** Resolves to whether the handler succeeded. */
  runQueue(delivery: Delivery, settlement: object): Promise<boolean>;
}

captureConsole();

export function host(main: Record<string, unknown>): new () => Guest {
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
      const { methods, finish } = projectSettlement(settlement);
      const succeeded = await succeeds(() => handlers.queue({ ...delivery, ...methods }, ...this.#arguments()));
      await finish();
      return succeeded;
    }

    #arguments(): [object, ExecutionContext] {
      const { vars, bindings } = this.env;
      environment ??= { ...vars, ...Object.fromEntries(bindings.map((binding) => [binding.name, project(binding)])) };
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
