// How much time a process tree loses because others hold the cores.
import { availableParallelism, cpus, loadavg } from "node:os";
import { platform } from "./platform.js";
import type { ProcessTree } from "./process-tree.js";
import { type ThreadTimes, threadTimesInProc } from "./tables/proc.js";

/** With more of the cores' time idle than this, nobody had to wait. */
const IDLE_SHARE = 0.1;
/** The bounds of how many times slower a process is taken to run on cores that are all in use. */
const SLOWDOWN = { least: 2, most: 4 };

/**
 * The part of `ms` that was lost by threads which together ran for `ranMs` and waited for `waitedMs`. Threads that wait side by side lose
 * that time once, and what they would need on idle cores is never lost: there they wait only for each other.
 */
export function lostByThreads(ms: number, { ranMs, waitedMs }: Omit<ThreadTimes, "id">, cores: number): number {
  if (waitedMs <= 0) return 0;
  const lost = waitedMs * Math.min(1, ms / (ranMs + waitedMs));
  return Math.max(0, Math.min(lost, ms - ranMs / cores));
}

/** An estimate from the machine as a whole. The load average lags, and is 0 on Windows, so `idleShare` decides whether it was busy. */
export function lostByLoad(ms: number, idleShare: number, loadPerCore: number): number {
  if (!(idleShare < IDLE_SHARE)) return 0;
  return ms - ms / Math.min(SLOWDOWN.most, Math.max(SLOWDOWN.least, loadPerCore));
}

/** Tells how much was lost of the `ms` since it was last asked. */
type Gauge = (ms: number) => number;

function threadGauge(treeOf: () => ProcessTree | undefined): Gauge {
  const last = new Map<string, ThreadTimes>();
  const gauge: Gauge = (ms) => {
    const spent = { ranMs: 0, waitedMs: 0 };
    for (const thread of (treeOf()?.members() ?? []).flatMap(({ pid }) => threadTimesInProc(pid))) {
      spent.ranMs += thread.ranMs - (last.get(thread.id)?.ranMs ?? 0);
      spent.waitedMs += thread.waitedMs - (last.get(thread.id)?.waitedMs ?? 0);
      last.set(thread.id, thread);
    }
    return lostByThreads(ms, spent, availableParallelism());
  };
  gauge(0);
  return gauge;
}

function coreTimes(): { idle: number; all: number; cores: number } {
  const times = cpus().map((core) => core.times);
  const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)), cores: times.length };
}

function loadGauge(treeOf: () => ProcessTree | undefined): Gauge {
  let last = coreTimes();
  return (ms) => {
    const [before, now] = [last, coreTimes()];
    last = now;
    const idleShare = (now.idle - before.idle) / (now.all - before.all);
    return treeOf() ? lostByLoad(ms, idleShare, (loadavg()[0] ?? 0) / now.cores) : 0;
  };
}

let kernelKeepsTimes: boolean | undefined;

/** Counts from when it is made. A thread takes its times with it when it ends, so ask several times a second. */
export class Contention {
  private readonly gauge: Gauge;
  private askedAt = performance.now();
  private lost = 0;

  constructor(treeOf: () => ProcessTree | undefined) {
    kernelKeepsTimes ??= threadTimesInProc(process.pid).length > 0;
    this.gauge = (platform.threadTimes && kernelKeepsTimes ? threadGauge : loadGauge)(treeOf);
  }

  lostMs(): number {
    const now = performance.now();
    this.lost += this.gauge(now - this.askedAt);
    this.askedAt = now;
    return this.lost;
  }
}
