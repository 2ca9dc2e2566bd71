import { platform } from "./platform.js";
import { awaitSystemTool, runSystemTool } from "./system-tool.js";
import { POWERSHELL } from "./tables/powershell.js";
import { fromProc } from "./tables/proc.js";
import type { Lister, ProcessInfo } from "./tables/process-info.js";
import { DARWIN_PS, PS } from "./tables/ps.js";

export { includeOlderProcesses } from "./tables/proc.js";
export { MARKER, type ProcessInfo } from "./tables/process-info.js";

const LISTERS = { "darwin-ps": DARWIN_PS, ps: PS, powershell: POWERSHELL };
const LISTING_MS = 60_000;

/** The live processes that could be ours; `undefined` where they cannot be listed. A zombie is dead: in a container nothing may ever reap it. */
export type ProcessTable = ProcessInfo[] | undefined;

/** A listing without ourselves is a failed one, whatever the tool's exit code. */
function tableIn(output: string | undefined, { parse }: Lister): ProcessTable {
  const table = parse(output ?? "");
  return table.some(({ pid }) => pid === process.pid) ? table : undefined;
}

/** Does not yield, though a tool may take a second. */
export function processTable(): ProcessTable {
  if (platform.processList === "proc") return fromProc();
  const lister = LISTERS[platform.processList];
  return tableIn(runSystemTool(lister.tool, lister.args, LISTING_MS), lister);
}

let running: Promise<unknown> = Promise.resolve();
let waiting: Promise<ProcessTable> | undefined;

/** A table whose listing begins after this call. Those who ask while the tool is running share its next run. */
export async function nextProcessTable(): Promise<ProcessTable> {
  if (platform.processList === "proc") return fromProc();
  const lister = LISTERS[platform.processList];
  waiting ??= running.then(async () => {
    waiting = undefined;
    return tableIn(await awaitSystemTool(lister.tool, lister.args, LISTING_MS), lister);
  });
  running = waiting;
  return waiting;
}

/** The processes that `isRoot` picks, and all their descendants. */
export function family(table: readonly ProcessInfo[], isRoot: (process: ProcessInfo) => boolean): ProcessInfo[] {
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
