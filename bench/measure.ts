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

/** User and system time, which Linux counts in hundredths of a second. */
function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/**
 * Times a command, which must succeed. Of the processes that it starts, it samples the largest one's peak memory and
 * the CPU time of all. Linux only.
 */
export async function measure(command, args, options) {
  const began = performance.now();
  const { child, done } = start(command, args, options);
  const cpu = new Map();
  let megabytes = 0;
  const sampler = setInterval(() => {
    try {
      for (const pid of descendants(child.pid)) {
        megabytes = Math.max(megabytes, peakMegabytes(pid));
        cpu.set(pid, cpuSeconds(pid));
      }
    } catch {
      // A process ended while it was being looked at.
    }
  }, 50);
  await succeeds(done).finally(() => clearInterval(sampler));
  return { seconds: (performance.now() - began) / 1000, megabytes, cpu: [...cpu.values()].reduce((a, b) => a + b, 0) };
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function printTable(head, rows) {
  for (const cells of [head, head.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}
