import { readdirSync, readFileSync } from "node:fs";
import { platform } from "./platform.js";
import { runSystemTool } from "./system-tool.js";

/** Set in every target's environment. It finds children that have left both their parent and its group. */
export const MARKER = "SHAKEDOWN_TRIAL";

const PS_MS = 60_000;

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  name: string;
  stopped: boolean;
  /** The value of `MARKER`, or "" where it is absent or cannot be read. */
  marker(): string;
  residentBytes(): number;
}

/** The live processes that could be ours. A zombie is dead: in a container nothing may ever reap it. */
export function processTable(): ProcessInfo[] {
  if (platform.processList === "powershell") return [];
  return platform.processList === "proc" ? fromProc() : fromPs();
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** Processes that began before we did are none of ours, so they are read only once. */
let olderProcesses = new Set<string>();
let bornAt: number | undefined;

function statOf(pid: string): { name: string; fields: string[] } {
  const stat = readProc(pid, "stat");
  const close = stat.lastIndexOf(")");
  return { name: stat.slice(stat.indexOf("(") + 1, close), fields: stat.slice(close + 2).split(" ") };
}

function fromProc(): ProcessInfo[] {
  bornAt ??= Number(statOf("self").fields[19]);
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  olderProcesses = new Set(pids.filter((pid) => olderProcesses.has(pid)));
  return pids.flatMap((pid) => {
    if (olderProcesses.has(pid)) return [];
    const { name, fields } = statOf(pid);
    const [state = "", parent, group] = fields;
    if (Number(fields[19]) < (bornAt ?? 0)) olderProcesses.add(pid);
    // A leader whose other threads still run shows as a zombie too.
    if (!/^[A-Za-z]$/.test(state) || olderProcesses.has(pid) || (/[ZX]/.test(state) && Number(fields[17]) <= 1))
      return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name,
      stopped: state === "T",
      marker: () => markerIn(readProc(pid, "environ")),
      residentBytes: () => Number(/VmRSS:\s*(\d+)/.exec(readProc(pid, "status"))?.[1] ?? 0) * 1024,
    };
  });
}

/** For the guard, which is younger than some of the processes that it must find. */
export function includeOlderProcesses(): void {
  bornAt = 0;
}

function markerIn(environment: string): string {
  return new RegExp(`(?:^|[\\0 ])${MARKER}=([^\\0 ]+)`).exec(environment)?.[1] ?? "";
}

function fromPs(): ProcessInfo[] {
  // -E appends each process's environment to its command on macOS.
  const flags = platform.processList === "darwin-ps" ? "-xwwE" : "-xww";
  const columns = ["pid", "ppid", "pgid", "rss", "state", "command"].flatMap((column) => ["-o", `${column}=`]);
  const listing = runSystemTool("ps", [flags, ...columns], PS_MS);
  if (listing === undefined) throw new Error("ps could not list the processes.");
  return listing.split("\n").flatMap((line) => {
    const [pid, parent, group, rss, state = "Z", command = ""] = line.trim().split(/\s+/, 6);
    if (state.startsWith("Z")) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name: command.slice(command.lastIndexOf("/") + 1),
      stopped: state.startsWith("T"),
      marker: () => markerIn(line),
      residentBytes: () => Number(rss) * 1024,
    };
  });
}

/** The processes that `isRoot` picks, and all their descendants. */
export function family(isRoot: (process: ProcessInfo) => boolean): ProcessInfo[] {
  const table = processTable();
  const members = new Set(table.filter(isRoot));
  for (const member of members) for (const other of table) if (other.parent === member.pid) members.add(other);
  return [...members];
}

/** A negative `pid` names a group. A process that has already gone is no error. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!["ESRCH", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}
