// The steps of a target's work: the moments at which a kill or another call can come between two of its writes.

/** `preload`: hooks that Node and Python load as they start. */
export type TracingMethod = "preload" | "strace";

/**
 * `run` is a statement of a database inside the process, or any other call of native code. Only strace tells of `read`:
 * it stops a target after a step, so a call can be held before its first write only there.
 */
export type Operation =
  "read" | "open" | "write" | "truncate" | "rename" | "remove" | "mkdir" | "link" | "run" | "send";

/**
 * What is being traced. The first start and the first call find no data, and so may do what no later one does. So may
 * a `later-call`, as when every fifth compacts a log.
 */
export const PHASES = ["first-start", "first-call", "call", "later-call", "exit", "restart", "sigterm"] as const;
export type Phase = (typeof PHASES)[number];

export interface Step {
  operation: Operation;
  /** A path from `{{dir}}`; for `send`, an address; for `run`, the statement's first word or the function's name. */
  name: string;
  /** For `rename`. */
  to?: string;
  /** From 1, among the steps of its kind in its phase. With the kind, it finds the step again in another trial. */
  nth: number;
  /** Other calls of the same process can go on while it waits here. */
  concurrent?: boolean;
}

export interface TracedStep extends Step {
  /** The files that differed after it. */
  changed: string[];
  /** For `open`: the file was there before. */
  existed?: boolean;
}

/** The steps of one phase that changed the disk or sent something. */
export interface Trace {
  method: TracingMethod;
  phase: Phase;
  steps: TracedStep[];
  /** The statements after a transaction's first change that reach the disk only with its commit. */
  uncommitted?: TracedStep[];
  /** The last `read` before the first of them. */
  lastRead?: TracedStep;
  /** Files changed that no step accounts for, or there were too many steps to follow. */
  partial: boolean;
}

/** Where a target can be stopped: between two steps, or before the first. */
export interface Point {
  phase: Phase;
  /** From 1, among the points of its phase. */
  index: number;
  /** In a `later-call`: how many calls come before it. */
  earlierCalls?: number;
  after?: TracedStep;
  before?: TracedStep;
}

/** File names hold ids and process numbers, and so are no part of a step's kind. */
export function kindOf({ operation, name }: Pick<Step, "operation" | "name">): string {
  return operation === "run" ? `run ${name}` : operation;
}

export function isSameStep(a: Step | undefined, b: Step): boolean {
  return a !== undefined && kindOf(a) === kindOf(b) && a.nth === b.nth;
}
