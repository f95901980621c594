import { availableParallelism } from "node:os";
import { lastAtOrBefore } from "../repo/span.ts";

const weights: number[] = [];
const waiting: (() => void)[] = [];
const watchers: (() => void)[] = [];
let free = availableParallelism();

/** Runs one task for each core, the heaviest first, so that no core is left with a long build at the end. */
export async function inTurn<T>(weight: number, task: () => Promise<T>): Promise<T> {
  if (free > 0) free--;
  else {
    const index = weight < (weights[0] ?? 0) ? 0 : lastAtOrBefore(weights, weight) + 1;
    weights.splice(index, 0, weight);
    await new Promise<void>((start) => waiting.splice(index, 0, start));
  }
  try {
    for (const tell of watchers.splice(0)) tell();
    return await task();
  } finally {
    weights.pop();
    const next = waiting.pop();
    if (next) next();
    else free++;
  }
}

export function nextStart(): Promise<void> {
  return new Promise((tell) => watchers.push(tell));
}
