import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { kindOf, type Phase, type Step, type Trace, type TracedStep, type TracingMethod } from "../model/step.js";
import { DiskWatch, pathOfInode } from "../observers/disk-watch.js";
import { nameIn, pathIn } from "../observers/outer-places.js";
import { platform } from "../process/platform.js";
import { PreloadTracer } from "../process/tracing/preload.js";
import { StraceTracer } from "../process/tracing/strace.js";
import type { Announcement, Tracer } from "../process/tracing/tracer.js";
import type { Resource } from "./resources.js";

/** Each step waits for us for a millisecond or two. Past this many in one phase, the rest go by unseen. */
const MOST_STEPS = 1000;

export type WaitingStep = Step & Pick<Announcement, "proceed" | "defer">;

/** The ways of stepping a target that this system has, the best first. */
export function tracingMethods(): TracingMethod[] {
  return platform.tool("strace") ? ["preload", "strace"] : ["preload"];
}

/** Follows a target's steps in one trial's folder, and its sends. */
export class Stepper implements Resource {
  readonly slots = {};
  readonly tracer: Tracer;

  constructor(
    private readonly dir: string,
    method: TracingMethod,
    private readonly fail: (error: unknown) => void,
  ) {
    const folder = join(dirname(dir), "trace");
    this.tracer =
      method === "strace" ? new StraceTracer(folder, platform.tool("strace") ?? "strace") : new PreloadTracer(folder);
  }

  /** While `work` runs, the target waits at each step until `onStep` lets it proceed. */
  async during<T>(onStep: (step: WaitingStep) => void, work: () => Promise<T>): Promise<T> {
    const counts = new Map<string, number>();
    let seen = 0;
    const stop = this.tracer.watch((announcement) => {
      try {
        const step = this.stepOf(announcement);
        if (!step) return announcement.proceed();
        if (++seen > MOST_STEPS) return stop();
        const nth = (counts.get(kindOf(step)) ?? 0) + 1;
        counts.set(kindOf(step), nth);
        onStep({ ...announcement, ...step, nth });
      } catch (error) {
        this.fail(error);
      }
    });
    try {
      return await work();
    } finally {
      stop();
    }
  }

  /** Runs `work`, and returns the steps in it that changed the disk or sent something. */
  async trace(phase: Phase, work: () => Promise<unknown>): Promise<Trace> {
    const disk = new DiskWatch(this.dir);
    const all: TracedStep[] = [];
    const unclaimed: string[] = [];
    const look = (): number => (all.at(-1)?.changed ?? unclaimed).push(...disk.changes());
    await this.during(({ operation, name, to, nth, concurrent, proceed }) => {
      if (this.tracer.waits === "before") look();
      all.push({ operation, name, to, nth, concurrent, changed: [], existed: disk.had(name) });
      if (this.tracer.waits === "after") look();
      proceed();
    }, work);
    look();
    // A folder is made with those above it, and removed or renamed with all that is in it.
    const isNamed = (file: string): boolean =>
      all.some(({ operation, name, to, changed }) =>
        operation === "run"
          ? changed.includes(file)
          : operation !== "read" &&
            [name, to].some((path) => path !== undefined && (file.startsWith(path) || path.startsWith(`${file}/`))),
      );
    const changed = [...unclaimed, ...all.flatMap((step) => step.changed)];
    const steps = all.filter(
      ({ operation, changed }) => operation === "send" || (operation !== "read" && changed.length > 0),
    );
    return {
      method: this.tracer.method,
      phase,
      steps,
      uncommitted: all
        .filter(({ operation, name }) => operation === "run" && /^(INSERT|UPDATE|DELETE|REPLACE)$/.test(name))
        .slice(1)
        .filter(({ changed }) => changed.length === 0),
      lastRead: all.slice(0, all.indexOf(steps[0] as TracedStep)).findLast(({ operation }) => operation === "read"),
      partial: all.length >= MOST_STEPS || !changed.every(isNamed),
    };
  }

  release(): void {
    this.tracer.release();
  }

  /** Absent where it acts outside the folder. */
  private stepOf({ operation, name = "", to, inode }: Announcement): Omit<Step, "nth"> | undefined {
    if (operation === "run" || operation === "send") return { operation, name };
    const path = this.pathOf(operation, name, inode);
    const target = to === undefined ? to : nameIn(this.dir, to);
    if (path === undefined && target === undefined) return undefined;
    return { operation, name: path ?? "a file outside {{dir}}", to: target };
  }

  /** With an inode, `name` starts from that file or folder. */
  private pathOf(operation: Step["operation"], name: string, inode: Announcement["inode"]): string | undefined {
    if (operation === "read" && name === this.dir) return ".";
    const own = inode === undefined ? nameIn(this.dir, name) : undefined;
    // Of the whole disk, a target reads much that it has never written.
    if (inode === undefined)
      return operation === "read" && own?.startsWith("@") && !existsSync(pathIn(this.dir, own)) ? undefined : own;
    const base = pathOfInode(this.dir, inode);
    return base === undefined ? undefined : posix.join(base, name);
  }
}
