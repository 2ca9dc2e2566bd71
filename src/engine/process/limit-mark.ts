// A mark that a child cannot shed by leaving its group, its parent and its environment: the soft limit of resident
// memory. Every descendant inherits it, /proc shows it, and Linux has not enforced it since 2.4.
import { sha256 } from "../base/json.js";
import { isStartable } from "./find-program.js";
import { platform } from "./platform.js";
import { runSystemTool } from "./system-tool.js";

export const MARK_NUMBER_DIGITS = 7;

/** Twelve digits that begin all marks of one run. With its own number, a mark is some 2^61 bytes. */
export function markPrefix(run: string): string {
  return `2${String(Number.parseInt(sha256(run).slice(0, 12), 16) % 1e11).padStart(11, "0")}`;
}

/** The mark for a marker of `Scratch`, which is a run's name and a number. */
export function markOf(marker: string): string {
  const [run = "", number = ""] = marker.split(".");
  return markPrefix(run) + number.padStart(MARK_NUMBER_DIGITS, "0").slice(-MARK_NUMBER_DIGITS);
}

let works: boolean | undefined;

/** Tried once: a hard limit may forbid the mark, and a sandbox may not show it. */
function canMark(): boolean {
  if (platform.processList !== "proc") return false;
  const mark = markOf("trial.1");
  works ??= runSystemTool("prlimit", [`--rss=${mark}:`, "--", "cat", "/proc/self/limits"])?.includes(mark) ?? false;
  return works;
}

interface Start {
  command: string;
  args: readonly string[];
}

/**
 * What to start in place of a command so that it bears `mark`; `prlimit` becomes the command, under the same pid.
 * `undefined` where there is no way, or no such program or interpreter: starting that as it is gives the system's own error.
 */
export function withMark({ command, args }: Start, mark: string, cwd: string, searchPath?: string): Start | undefined {
  const prlimit = canMark() ? platform.tool("prlimit") : undefined;
  if (!prlimit || !isStartable(command, cwd, searchPath)) return undefined;
  return { command: prlimit, args: [`--rss=${mark}:`, "--", command, ...args] };
}
