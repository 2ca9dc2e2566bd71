// What a process tree holds: memory, children and open descriptors.
import { readdirSync } from "node:fs";
import { platform } from "./platform.js";
import type { ProcessTree } from "./process-tree.js";
import { awaitSystemTool } from "./system-tool.js";
import { parentsOfZombiesInProc } from "./tables/proc.js";

const TOOL_MS = 60_000;

export interface Usage {
  bytes: number;
  /** All its processes but one, and those that have ended and that it has not waited for. */
  children: number;
  /** Absent where this system cannot count them. */
  descriptors?: number;
}

/** `undefined` where its processes cannot be listed. */
export async function usageOf(tree: ProcessTree): Promise<Usage | undefined> {
  const members = await tree.look();
  if (members.length === 0) return undefined;
  const pids = members.map(({ pid }) => pid);
  const bytes = members.reduce((sum, member) => sum + member.residentBytes(), 0);
  const [parents, descriptors] = await Promise.all([parentsOfZombies(), descriptorsOf(pids)]);
  return { bytes, children: pids.length - 1 + parents.filter((pid) => pids.includes(pid)).length, descriptors };
}

async function parentsOfZombies(): Promise<number[]> {
  if (platform.processList === "powershell") return [];
  if (platform.processList === "proc") return parentsOfZombiesInProc();
  const rows = await awaitSystemTool("ps", ["-x", "-o", "ppid=", "-o", "state="], TOOL_MS);
  return [...(rows ?? "").matchAll(/^\s*(\d+)\s+Z/gm)].map(([, parent]) => Number(parent));
}

async function descriptorsOf(pids: readonly number[]): Promise<number | undefined> {
  if (platform.processList === "powershell") return undefined;
  if (platform.processList !== "proc") {
    const fields = await awaitSystemTool("lsof", ["-nPw", "-Ff", "-p", pids.join()], TOOL_MS);
    return fields?.match(/^f\d/gm)?.length;
  }
  const total = pids.reduce((sum, pid) => sum + descriptorsInProc(pid), 0);
  return Number.isNaN(total) ? undefined : total;
}

/** A process that has ended holds none. One that is another user's, or guards its memory, cannot be looked into: NaN. */
function descriptorsInProc(pid: number): number {
  try {
    return readdirSync(`/proc/${pid}/fd`).length;
  } catch (error) {
    return ["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "") ? 0 : Number.NaN;
  }
}
