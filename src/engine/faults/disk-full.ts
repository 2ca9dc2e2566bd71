import { Inconclusive, Skipped } from "../model/event.js";
import { accepted } from "../oracle/standing.js";
import { runSystemTool } from "../process/system-tool.js";
import { NoHandshake } from "../protocol/handshake.js";
import { retry, settle, writeFirst } from "../trial/steps.js";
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
  state: "stored",
  several: true,
  scratchHome: true,
  sends: (retries) => EARLIER_WRITES + 1 + Math.min(1, retries),
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES);
    if (trial.baseline.lagMs > 0) await trial.pause(trial.baseline.lagMs + 50);
    if (!limitRunning(trial)) await restartLimited(trial);
    trial.session.act("limit-files");
    const { call, attempt, answer } = trial.send();
    await answer;
    if (trial.baseline.lagMs > 0) await trial.pause(trial.baseline.lagMs + 50);
    const failed = !accepted(attempt, trial.baseline.literal);
    if (failed) trial.fired("The call failed under the file-size limit.");
    await trial.restart();
    const whole = await settle(trial, "restarted");
    if (!failed && whole)
      throw new Inconclusive(
        "The call succeeded under the limit, so it wrote to no file. Make each call write something new.",
      );
    if (!failed) trial.fired("The call was acknowledged under the file-size limit, and was not stored.");
    if (!failed || !whole || trial.retries === 0) return;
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
    throw error instanceof NoHandshake
      ? new Skipped(`The target cannot start under a file-size limit: ${error.message}`)
      : error;
  }
}
