import type { Operation, TracingMethod } from "../../model/step.js";
import type { Command } from "../process-tree.js";

/** An operation at which one thread of the target waits until it is told to go on. */
export interface Announcement {
  operation: Operation;
  /** An absolute path; with `inode`, a name inside that folder; or what `Step.name` is for a `run` or a `send`. */
  name?: string;
  to?: string;
  /** Of the open file or folder that it acts on. */
  inode?: string;
  concurrent?: boolean;
  proceed(): void;
  /** Lets the rest of its process go on meanwhile, where the operation is asynchronous. */
  defer(): void;
}

/** Makes a target's writes wait for us. One serves all the processes of a trial. */
export interface Tracer {
  readonly method: TracingMethod;
  /** Whether the target waits before each operation, or just after it. */
  readonly waits: "before" | "after";
  wrap(command: Command): Command;
  /** Until the returned function is called, each operation is announced. That lets go of all that still wait. */
  watch(announce: (announcement: Announcement) => void): () => void;
  release(): void;
}
