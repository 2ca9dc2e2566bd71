// What the scripts that run one plan many times share.
import { execFile, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

export const CLI = join(import.meta.dirname, "../dist/src/cli/main.js");

// Each spins until this script's end of its stdin closes.
const SPIN =
  "process.stdin.on('end', process.exit).resume(); (function spin() { for (let i = 0; i < 1e7; i++); setImmediate(spin); })()";

/** Keeps every core busy until the returned function is called. */
export function loadAllCores() {
  const hogs = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ["-e", SPIN]));
  return () => {
    for (const hog of hogs) hog.kill();
  };
}

/** The result of the built CLI, in the folder `cwd`. */
export function runPlan(plan, cwd) {
  writeFileSync(join(cwd, "plan.json"), JSON.stringify(plan));
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, "run", "plan.json", "--yes", "--json"], { cwd }, (_, stdout) =>
      resolve(JSON.parse(stdout)),
    ),
  );
}
