// The processes of Windows, from Win32_Process.
import type { Lister, ProcessInfo } from "./process-info.js";

/** No double quote, which would not survive the command line, and no .NET type, which a constrained PowerShell refuses. */
const SCRIPT =
  "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { " +
  "($_.ProcessId, $_.ParentProcessId, $_.WorkingSetSize, $_.CreationDate.ToUniversalTime().ToString('o'), $_.Name) -join ' ' }";
const ROW = /^(\d+) (\d+) (\d+) (\S+) (.+?)\r?$/gm;

function parse(listing: string): ProcessInfo[] {
  const rows = [...listing.matchAll(ROW)];
  const starts = new Map(rows.map(([, pid, , , start = ""]) => [pid, Date.parse(start)]));
  return rows.flatMap(([, pid, parent, bytes, start = "", name = ""]) => {
    // Windows gives each console program one of these as a child, and ends it by itself.
    if (name.toLowerCase() === "conhost.exe") return [];
    const beganAt = Date.parse(start);
    return {
      pid: Number(pid),
      id: `${pid}-${beganAt}`,
      beganAt,
      // A process keeps its dead parent's pid, which a younger one may have been given since.
      parent: (starts.get(parent) ?? 0) > beganAt ? 0 : Number(parent),
      group: 0,
      name,
      stopped: false,
      marker: () => "",
      residentLimit: () => "",
      residentBytes: () => Number(bytes),
      folder: async () => undefined,
    };
  });
}

export const POWERSHELL: Lister = {
  tool: "powershell",
  args: ["-NoProfile", "-NonInteractive", "-Command", SCRIPT],
  parse,
};
