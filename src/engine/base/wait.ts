/** Resolves after `ms`, or rejects with the signal's reason. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await within(new Promise<never>(() => {}), ms, signal);
}

/** The promise's value, or `undefined` once `ms` have passed. Rejects with the signal's reason. */
export function within<T>(promise: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    const abort = (): void => {
      release();
      reject(signal?.reason);
    };
    const settle = (value?: T): void => {
      release();
      resolve(value);
    };
    // Timers run before I/O. One more turn lets an answer that arrived while we were busy count as in time.
    const timer = setTimeout(() => setImmediate(settle), ms);
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    promise.then(settle, (error) => {
      release();
      reject(error);
    });
  });
}

/** Asks `holds` at growing intervals, for what has no event. Returns false if `ms` pass first. */
export async function until(
  holds: () => boolean | Promise<boolean>,
  ms: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + ms;
  for (let pause = 5; !(await holds()); pause = Math.min(pause * 2, 100)) {
    const left = deadline - performance.now();
    if (left <= 0) return false;
    await sleep(Math.min(pause, left), signal);
  }
  return true;
}

/** A promise with the means to resolve it. Only the first value counts. */
export class Deferred<T> {
  resolve: (value: T) => void = () => {};
  readonly promise: Promise<T> = new Promise((resolve) => {
    this.resolve = resolve;
  });
}

/** Lets at most `size` holders in at a time: the lowest rank first, and of those the one that came first. */
export class Slots {
  private readonly waiting: Array<{ rank: number; admit(): void }> = [];

  constructor(private free: number) {}

  /** Resolves to the function that gives the slot back. Calling that again does nothing. `"first"` jumps the queue. */
  async take(rank: number | "first" = 0): Promise<() => void> {
    if (this.free > 0) this.free--;
    else
      await new Promise<void>((admit) => {
        if (rank === "first") this.waiting.unshift({ rank: -1, admit });
        else this.waiting.splice(this.waiting.findLastIndex((one) => one.rank <= rank) + 1, 0, { rank, admit });
      });
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      const next = this.waiting.shift();
      if (next) next.admit();
      else this.free++;
    };
  }
}

/** Like `Promise.all`, but a failure is thrown only once the others have ended too. */
export async function allEnded(work: ReadonlyArray<Promise<unknown>>): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

/** Works through `items`, `width` at a time. After a failure it starts no more, lets the rest end, and rethrows. */
export async function inParallel<T>(
  items: Iterable<T>,
  width: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items[Symbol.iterator]();
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    for (let next = queue.next(); !next.done && failures.length === 0; next = queue.next()) {
      await work(next.value).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
  if (failures.length > 0) throw failures[0];
}
