// Times a target by its own clock, which stands still while a busy machine keeps it from running.
import { Contention } from "./contention.js";
import type { ProcessTree } from "./process-tree.js";

const TICK_MS = 200;
/** A tick that is later than this shows that we ourselves were held up. */
const LATE_MS = 50;
/** However busy the machine, a wait ends after this many times its limit. */
const MOST_STRETCH = 20;

/** Times a start, from when it is made. Its owner calls `stop`. */
export class StartTimer {
  private readonly began = performance.now();
  private readonly contention: Contention;
  private readonly ticks = setInterval(() => this.tick(), TICK_MS).unref();
  private tickedAt = this.began;
  private lostMs = 0;
  /** How late the last tick came, if we were held up. The target's answer may have lain unread for that long. */
  private heldUpMs = 0;

  constructor(treeOf: () => ProcessTree | undefined) {
    this.contention = new Contention(treeOf);
  }

  stop(): void {
    clearInterval(this.ticks);
  }

  /** The time so far and, once that has reached `limitMs`, how much of it is not the target's. */
  read(limitMs: number): { ms: number; busyMs?: number } {
    const ms = Math.round(performance.now() - this.began);
    if (ms < limitMs) return { ms };
    const before = this.heldUpMs;
    this.tick();
    return { ms, busyMs: Math.round(Math.min(ms, this.lostMs + before + this.heldUpMs)) };
  }

  private tick(): void {
    const now = performance.now();
    const lateMs = now - this.tickedAt - TICK_MS;
    const lostMs = this.contention.lostMs();
    // Time that both of us lost is lost once.
    this.heldUpMs = lateMs > LATE_MS ? Math.max(0, lateMs - (lostMs - this.lostMs)) : 0;
    this.tickedAt = now;
    this.lostMs = lostMs;
  }
}

/** Whether the whole tree ends within `ms` of its own time. */
export async function endsInOwnTime(tree: ProcessTree, ms: number, signal?: AbortSignal): Promise<boolean> {
  // Most end at once, and need no measuring.
  const glanceMs = Math.min(TICK_MS, ms / 10);
  if (await tree.ended(glanceMs, signal)) return true;
  const began = performance.now() - glanceMs;
  const contention = new Contention(() => tree);
  for (;;) {
    // What a short-lived child lost goes uncounted, so a tree that is seen to lose time gets as much again, within bounds.
    const lostMs = contention.lostMs();
    const leftMs = Math.min(ms + lostMs + Math.min(lostMs, 2 * ms), MOST_STRETCH * ms) - (performance.now() - began);
    if (leftMs <= 0) return false;
    if (await tree.ended(Math.min(TICK_MS, Math.max(LATE_MS, leftMs)), signal)) return true;
  }
}

/** These pauses, numbered. The last is then repeated for as long as a busy machine has kept the tree from running. */
export function* pausesInOwnTime(
  pauses: readonly number[],
  tree: ProcessTree | undefined,
): Generator<[number, number]> {
  let contention: Contention | undefined;
  for (const entry of pauses.entries()) {
    yield entry;
    // Most who wait are done after the first, and need no measuring.
    contention ??= new Contention(() => tree);
  }
  const last = pauses.at(-1) ?? 0;
  for (let added = 0; added < MOST_STRETCH && (contention?.lostMs() ?? 0) > added * last + LATE_MS; added++)
    yield [pauses.length + added, last];
}
