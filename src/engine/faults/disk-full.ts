import { Skipped } from "../model/event.js";
import { runSystemTool } from "../process/system-tool.js";
import { NoHandshake } from "../protocol/handshake.js";
import { readAfterRestart, retry, settle, untilStored, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;

export const diskFull = defineFault({
  name: "disk-full",
  summary:
    "After acknowledged writes, no file of its can take another byte during the call. Then a restart without the " +
    "limit, a reading and a retry. Its home and temporary folders are scratch, and dying of the limit is no crash.",
  needs: ["signals"],
  byDefault: "if-isolated",
  requires: ["write-failed"],
  state: "stored",
  several: true,
  scratchHome: true,
  sends: ({ retries }) => EARLIER_WRITES + 1 + Math.min(1, retries),
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES, true);
    await untilStored(trial);
    if (!limitRunning(trial)) await restartLimited(trial);
    trial.session.act("limit-files");
    const { call, answer } = trial.send();
    await answer;
    trial.fired("The call was made under the file-size limit.");
    await untilStored(trial);
    const failed = trial.baseline.replies.outcomeOf(call, trial.dir) !== "acknowledged";
    if ((await readAfterRestart(trial)) !== "sound" || !failed || trial.retries === 0) return;
    // What the failed write left behind may be taken for the finished thing.
    await retry(trial, call);
    await settle(trial, "retried");
  },
});

/** Linux can limit a process that is already running. */
function limitRunning(trial: Trial): boolean {
  const limit = (pid: number): boolean => runSystemTool("prlimit", [`--pid=${pid}`, "--fsize=0"]) !== undefined;
  const members = trial.session.tree?.members() ?? [];
  return members.length > 0 && members.every(({ pid }) => limit(pid));
}

async function restartLimited(trial: Trial): Promise<void> {
  await trial.leave();
  try {
    await trial.start(({ command, args, ...rest }) => ({
      ...rest,
      command: "/bin/sh",
      args: ["-c", 'ulimit -f 0 && exec "$0" "$@"', command, ...args],
    }));
  } catch (error) {
    throw error instanceof NoHandshake && !error.timedOut
      ? new Skipped(`The target cannot start under a file-size limit: ${error.message}`)
      : error;
  }
}
