// The processes of Linux, from /proc.

import { readdirSync, readFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { basename } from "node:path";
import { markerIn, type ProcessInfo } from "./process-info.js";

/** The unit of a start time in /proc. */
const TICK_MS = 10;

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** Processes that began before we did are none of ours, so they are read only once. */
let olderProcesses = new Set<string>();
let withOlder = false;
let ownStart: number | undefined;

/** For the guard, which is younger than some of the processes that it must find. */
export function includeOlderProcesses(): void {
  withOlder = true;
}

function statOf(pid: string): { name: string; fields: string[] } {
  const stat = readProc(pid, "stat");
  const close = stat.lastIndexOf(")");
  return { name: stat.slice(stat.indexOf("(") + 1, close), fields: stat.slice(close + 2).split(" ") };
}

/** The parent of each process that has ended and has not been waited for. */
export function parentsOfZombiesInProc(): number[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && !olderProcesses.has(name));
  return pids.map(statOf).flatMap(({ fields: [state, parent] }) => (state === "Z" ? Number(parent) : []));
}

/** What a thread has spent since it began: on a core, and ready to run but waiting for one. */
export interface ThreadTimes {
  id: string;
  ranMs: number;
  waitedMs: number;
}

/** Empty where the process has ended, or the kernel keeps no such times. */
export function threadTimesInProc(pid: number): ThreadTimes[] {
  try {
    return readdirSync(`/proc/${pid}/task`).flatMap((id) => {
      const [ran = 0, waited = 0] = readProc(String(pid), `task/${id}/schedstat`).split(" ").map(Number);
      return ran > 0 ? { id, ranMs: ran / 1e6, waitedMs: waited / 1e6 } : [];
    });
  } catch {
    return [];
  }
}

/** `undefined` where /proc is not mounted. */
export function fromProc(): ProcessInfo[] | undefined {
  ownStart ??= Number(statOf("self").fields[19]);
  const ours = ownStart;
  if (Number.isNaN(ours)) return undefined;
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  olderProcesses = new Set(pids.filter((pid) => olderProcesses.has(pid)));
  return pids.flatMap((pid) => {
    if (olderProcesses.has(pid)) return [];
    const { name, fields } = statOf(pid);
    const [state = "", parent, group] = fields;
    const start = Number(fields[19]);
    if (start < ours && !withOlder) olderProcesses.add(pid);
    // A leader whose other threads still run shows as a zombie too.
    if (!/^[A-Za-z]$/.test(state) || olderProcesses.has(pid) || (/[ZX]/.test(state) && Number(fields[17]) <= 1))
      return [];
    return {
      pid: Number(pid),
      id: `${pid}-${start}`,
      beganAt: performance.timeOrigin + (start - ours) * TICK_MS,
      parent: Number(parent),
      group: Number(group),
      // Node 24 gives its process the name of its first thread.
      name: name === "MainThread" ? basename(readProc(pid, "cmdline").split("\0")[0] ?? name) : name,
      stopped: state === "T",
      marker: () => markerIn(readProc(pid, "environ")),
      residentLimit: () => /^Max resident set +(\d+)/m.exec(readProc(pid, "limits"))?.[1] ?? "",
      residentBytes: () => Number(/VmRSS:\s*(\d+)/.exec(readProc(pid, "status"))?.[1] ?? 0) * 1024,
      folder: () => readlink(`/proc/${pid}/cwd`).catch(() => undefined),
    };
  });
}
