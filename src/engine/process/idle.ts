// Tells a start that is waiting for something from one that is using a core.
import { platform } from "./platform.js";
import type { ProcessTree } from "./process-tree.js";
import { threadTimesInProc } from "./tables/proc.js";

const TICK_MS = 500;
/** Of a tick, the share for which a working tree runs or wants to. */
const WORKING_SHARE = 0.25;

/** How long its threads have run or waited for a core. 0 where the system does not say. */
function wantedMs(tree: ProcessTree | undefined): number {
  const threads = platform.threadTimes ? (tree?.members() ?? []).flatMap(({ pid }) => threadTimesInProc(pid)) : [];
  return threads.reduce((sum, { ranMs, waitedMs }) => sum + ranMs + waitedMs, 0);
}

/** Calls `then` once the tree is not working, after a second at the earliest. Gives the function that stops watching. */
export function onceIdle(treeOf: () => ProcessTree | undefined, then: () => void): () => void {
  let before: number | undefined;
  const ticks = setInterval(() => {
    const now = wantedMs(treeOf());
    // The sum falls when a process of the tree ends, which is a sign of work too.
    if (before !== undefined && Math.abs(now - before) < WORKING_SHARE * TICK_MS) {
      clearInterval(ticks);
      then();
    }
    before = now;
  }, TICK_MS);
  return () => clearInterval(ticks);
}
