// The processes of macOS and the BSDs, from `ps`.
import { awaitSystemTool } from "../system-tool.js";
import { type Lister, markerIn, type ProcessInfo } from "./process-info.js";

const COLUMNS = ["pid", "ppid", "pgid", "rss", "state", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
/** `lstart` is five words, as in "Fri Dec  4 11:21:22 2026". */
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+((?:\S+\s+){5})(\S*)/;

async function folderOf(pid: string): Promise<string | undefined> {
  const fields = await awaitSystemTool("lsof", ["-a", "-p", pid, "-d", "cwd", "-Fn"]);
  return /^n(\/.*)$/m.exec(fields ?? "")?.[1];
}

function parse(listing: string): ProcessInfo[] {
  return listing.split("\n").flatMap((line) => {
    const [, pid = "", parent, group, rss, state = "Z", start = "", command = ""] = ROW.exec(line) ?? [];
    if (state.startsWith("Z")) return [];
    const beganAt = Date.parse(start);
    return {
      pid: Number(pid),
      id: `${pid}-${beganAt}`,
      beganAt,
      parent: Number(parent),
      group: Number(group),
      name: command.slice(command.lastIndexOf("/") + 1),
      stopped: state.startsWith("T"),
      marker: () => markerIn(line),
      residentLimit: () => "",
      residentBytes: () => Number(rss) * 1024,
      folder: () => folderOf(pid),
    };
  });
}

export const PS: Lister = { tool: "ps", args: ["-xww", ...COLUMNS], parse };

/** -E appends each process's environment to its command. */
export const DARWIN_PS: Lister = { tool: "ps", args: ["-xwwE", ...COLUMNS], parse };
