import { readdirSync, readFileSync } from "node:fs";
import { start, succeeds } from "../test/support/programs";

function descendants(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "),
  );
  return children.filter(Boolean).flatMap((child) => [child, ...descendants(child)]);
}

function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
}

/** Times a command, which must succeed, and samples the peak memory of the largest process that it starts. Linux only. */
export async function measure(command, args, options) {
  const began = performance.now();
  const { child, done } = start(command, args, options);
  let megabytes = 0;
  const sampler = setInterval(() => {
    try {
      megabytes = Math.max(megabytes, ...descendants(child.pid).map(peakMegabytes));
    } catch {
      // A process ended while it was being looked at.
    }
  }, 50);
  const { text } = await succeeds(done).finally(() => clearInterval(sampler));
  return { seconds: (performance.now() - began) / 1000, megabytes, text };
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function printTable(head, rows) {
  for (const cells of [head, head.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}
