import { execFile, spawnSync } from "node:child_process";
import { platform, type SystemTool } from "./platform.js";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** The C locale keeps dates in the form that we read. */
const optionsFor = (timeout: number) =>
  ({
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout,
    windowsHide: true,
  }) as const;

/**
 * Runs one of the system's own tools for processes, such as `ps`, without yielding: the moment matters, and it starts
 * nothing in turn. Returns its stdout, or `undefined` where it fails or is not installed. All else uses `runCommand`.
 */
export function runSystemTool(tool: SystemTool, args: readonly string[], timeoutMs: number = 5000): string | undefined {
  const path = platform.tool(tool);
  if (path === undefined) return undefined;
  const { status, stdout } = spawnSync(path, args, optionsFor(timeoutMs));
  return status === 0 ? stdout : undefined;
}

/** As `runSystemTool`, where the moment does not matter: other trials go on meanwhile. */
export function awaitSystemTool(
  tool: SystemTool,
  args: readonly string[],
  timeoutMs: number = 5000,
): Promise<string | undefined> {
  const path = platform.tool(tool);
  return new Promise((resolve) => {
    if (path === undefined) return resolve(undefined);
    execFile(path, args, optionsFor(timeoutMs), (error, stdout) => resolve(error ? undefined : stdout)).stdin?.end();
  });
}
