import { show } from "./grammars";

/** The longest delay that a timer can take, in milliseconds. */
export const LONGEST_TIMER = 2 ** 31 - 1;

const MILLISECONDS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5 };
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

/** Parses a positive Go duration, such as "1h30m", into milliseconds. */
export function parseDuration(label: string, text: string): number {
  const unsigned = text.replace(/^\+/, "");
  const parts = [...unsigned.matchAll(PART)];
  const total = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * MILLISECONDS[unit], 0);
  if (parts.map(([part]) => part).join("") === unsigned && total > 0 && Number.isFinite(total)) return total;
  throw new Error(`${label} is ${show(text)}. It must be a positive Go duration, such as "90s", "20m" or "1h30m".`);
}
