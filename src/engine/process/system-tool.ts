import { spawnSync } from "node:child_process";
import { platform, type SystemTool } from "./platform.js";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/**
 * Runs one of the system's own tools for processes, such as `ps`, without yielding: the moment matters, and it starts
 * nothing in turn. Returns its stdout, or `undefined` where it fails or is not installed. All else uses `runCommand`.
 */
export function runSystemTool(tool: SystemTool, args: readonly string[], timeoutMs: number = 5000): string | undefined {
  const path = platform.tool(tool);
  if (path === undefined) return undefined;
  const { status, stdout } = spawnSync(path, args, {
    encoding: "utf8",
    timeout: timeoutMs,
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  return status === 0 ? stdout : undefined;
}
