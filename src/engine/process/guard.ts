// Runs after Shakedown has died mid-run (see Scratch): ends that run's processes and removes its folder.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { until } from "../base/wait.js";
import { MARK_NUMBER_DIGITS, markPrefix } from "./limit-mark.js";
import { family, includeOlderProcesses, type ProcessInfo, processTable, sendSignal } from "./process-table.js";
import { removeFolder } from "./remove-folder.js";

const root = process.argv[2] ?? "";

if (basename(root).startsWith("shakedown-") && existsSync(root)) {
  const notes = new Set(readdirSync(root));
  const [marker, mark] = [`${basename(root)}.`, markPrefix(basename(root))];
  const isOurs = (one: ProcessInfo): boolean =>
    notes.has(`group-${one.group}`) ||
    notes.has(`process-${one.id}`) ||
    one.marker().startsWith(marker) ||
    one.residentLimit().slice(0, -MARK_NUMBER_DIGITS) === mark;
  includeOlderProcesses();
  await until(() => {
    const left = family(processTable() ?? [], isOurs);
    for (const { pid } of left) sendSignal(pid, "SIGKILL");
    return left.length === 0;
  }, 5000);
  removeFolder(root);
}
