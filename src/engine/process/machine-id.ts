import { readFileSync } from "node:fs";

function fromFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

let known: string | undefined;

/** What tells this machine from others, whatever network it is on. Empty where it has no id, as in many containers. */
export function machineId(): string {
  known ??= fromFile("/etc/machine-id") ?? "";
  return known;
}
