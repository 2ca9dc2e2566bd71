// Runs after Shakedown has died mid-run (see Scratch): ends that run's processes and removes its folder.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { until } from "../base/wait.js";
import { includeOlderProcesses, processTable, sendSignal } from "./process-table.js";
import { removeFolder } from "./remove-folder.js";
import { processesOfRun } from "./run-processes.js";

const root = process.argv[2] ?? "";

if (basename(root).startsWith("shakedown-") && existsSync(root)) {
  const notes = new Set(readdirSync(root));
  includeOlderProcesses();
  await until(() => {
    const left = processesOfRun(processTable() ?? [], root, notes);
    for (const { pid } of left) sendSignal(pid, "SIGKILL");
    return left.length === 0;
  }, 5000);
  removeFolder(root);
}
