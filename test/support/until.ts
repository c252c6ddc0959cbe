import { setTimeout as sleep } from "node:timers/promises";

export async function until(condition, what, milliseconds = 60_000) {
  const deadline = Date.now() + milliseconds;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited ${milliseconds} ms for ${what}.`);
    await sleep(20);
  }
}
