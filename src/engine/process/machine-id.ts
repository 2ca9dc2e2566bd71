import { readFileSync } from "node:fs";
import { runSystemTool } from "./system-tool.js";

function fromFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

/** The id that macOS or Windows gives the machine. `undefined` on any other system. */
export function machineIdByTool(): string | undefined {
  const hardware = runSystemTool("ioreg", ["-rd1", "-c", "IOPlatformExpertDevice"]);
  if (hardware) return /"IOPlatformUUID" = "([\w-]+)"/.exec(hardware)?.[1];
  const key = runSystemTool("reg", [
    "query",
    "HKLM\\SOFTWARE\\Microsoft\\Cryptography",
    "/v",
    "MachineGuid",
    "/reg:64",
  ]);
  return /MachineGuid\s+REG_SZ\s+([\w-]+)/.exec(key ?? "")?.[1];
}

let known: string | undefined;

/** What tells this machine from others, whatever network it is on. Empty where it has no id, as in many containers. */
export function machineId(): string {
  known ??= fromFile("/etc/machine-id") ?? machineIdByTool() ?? "";
  return known;
}
