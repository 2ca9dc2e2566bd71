import type { SystemTool } from "../platform.js";

/** Set in every target's environment. It finds children that have left both their parent and its group. */
export const MARKER = "SHAKEDOWN_TRIAL";

export interface ProcessInfo {
  pid: number;
  /** The pid with the time of its start: unlike a pid alone, it never comes to mean another process. Fit for a file name. */
  id: string;
  /** In milliseconds since 1970. From `ps` it is rounded down to the second. */
  beganAt: number;
  /** 0 where it is not known. On Windows it may be a process that has ended. */
  parent: number;
  /** 0 on Windows. */
  group: number;
  name: string;
  stopped: boolean;
  /** The value of `MARKER`, or "" where it is absent or cannot be read. */
  marker(): string;
  /** The digits of its soft limit of resident memory, or "" where it has none or that cannot be read. */
  residentLimit(): string;
  residentBytes(): number;
  /** Its working folder, where that can be read. */
  folder(): Promise<string | undefined>;
}

/** A way to list the processes with one of the system's tools. */
export interface Lister {
  tool: SystemTool;
  args: readonly string[];
  parse(output: string): ProcessInfo[];
}

export function markerIn(environment: string): string {
  return new RegExp(`(?:^|[\\0 ])${MARKER}=([^\\0 ]+)`).exec(environment)?.[1] ?? "";
}
