// What the system can do. All code asks here and never `process.platform`, so that tests can take an ability away.
import { delimiter } from "node:path";
import { findProgram } from "./find-program.js";

/** The system's own programs that we use where they are installed. */
export type SystemTool =
  "ioreg" | "ip" | "lsof" | "mount" | "nsenter" | "powershell" | "prlimit" | "ps" | "reg" | "strace" | "unshare";

export interface Platform {
  /** Whether there are process groups, and signals other than a forced end. */
  signals: boolean;
  shell: "sh" | "cmd";
  /** Where the list of processes comes from. Only `darwin-ps` is a `ps` that shows their environments. */
  processList: "proc" | "darwin-ps" | "ps" | "powershell";
  /** Whether /proc may tell how long each thread has waited for a core. */
  threadTimes: boolean;
  pathSeparator: string;
  /** Whose custom says where programs keep a user's settings. */
  userFolders: "xdg" | "macos" | "windows";
  /** The tool's path, if it is installed. */
  tool(name: SystemTool): string | undefined;
}

const PROCESS_LISTS: Partial<Record<NodeJS.Platform, Platform["processList"]>> = {
  linux: "proc",
  darwin: "darwin-ps",
  win32: "powershell",
};

/** A host may start us with a PATH that lacks these. */
function systemFolders(system: NodeJS.Platform): string[] {
  if (system !== "win32") return ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
  const system32 = `${process.env.SYSTEMROOT ?? "C:\\Windows"}\\System32`;
  return [system32, `${system32}\\WindowsPowerShell\\v1.0`];
}

/** The abilities of a system whose tools are in `folders`. */
export function platformOf(
  system: NodeJS.Platform,
  folders: readonly string[] = [...systemFolders(system), ...(process.env.PATH ?? "").split(delimiter)],
): Platform {
  const isWindows = system === "win32";
  const found = new Map<SystemTool, string | undefined>();
  return {
    signals: !isWindows,
    shell: isWindows ? "cmd" : "sh",
    processList: PROCESS_LISTS[system] ?? "ps",
    threadTimes: system === "linux",
    pathSeparator: isWindows ? "\\" : "/",
    userFolders: isWindows ? "windows" : system === "darwin" ? "macos" : "xdg",
    tool(name) {
      if (!found.has(name)) found.set(name, findProgram(isWindows ? `${name}.exe` : name, folders));
      return found.get(name);
    },
  };
}

/** This system. Read a field where it is needed, not as a module loads. */
export const platform: Platform = platformOf(process.platform);
