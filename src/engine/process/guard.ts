// Runs after Shakedown has died mid-run (see Scratch): ends that run's processes and removes its folder.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { until } from "../base/wait.js";
import { family, includeOlderProcesses, sendSignal } from "./process-table.js";
import { removeFolder } from "./remove-folder.js";

const root = process.argv[2] ?? "";

if (basename(root).startsWith("shakedown-") && existsSync(root)) {
  const groups = readdirSync(root).map((name) => Number(/^group-(\d+)$/.exec(name)?.[1]));
  includeOlderProcesses();
  await until(() => {
    const left = family((one) => groups.includes(one.group) || one.marker().startsWith(`${basename(root)}.`));
    for (const { pid } of left) sendSignal(pid, "SIGKILL");
    return left.length === 0;
  }, 5000);
  removeFolder(root);
}
