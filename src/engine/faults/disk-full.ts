import { spawnSync } from "node:child_process";
import { accepted } from "../state/standing.js";
import { settle, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { Skipped } from "../wire/events.js";
import { NoHandshake } from "../wire/handshake.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;

export const diskFull = defineFault({
  name: "disk-full",
  summary:
    "After acknowledged writes, no file of its can take another byte during the call. Then a restart without the " +
    "limit, and a reading. Its home and temporary folders are scratch, and dying of the limit is no crash.",
  needs: ["signals"],
  byDefault: "if-isolated",
  state: "stored",
  several: true,
  scratchHome: true,
  sends: () => EARLIER_WRITES + 1,
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES);
    if (trial.baseline.lagMs > 0) await trial.pause(trial.baseline.lagMs + 50);
    if (!limitRunning(trial)) await restartLimited(trial);
    trial.session.act("limit-files");
    const { attempt, answer } = trial.send();
    await answer;
    if (trial.baseline.lagMs > 0) await trial.pause(trial.baseline.lagMs + 50);
    // An acknowledged call proves nothing yet: if its write then turns out lost, that is a finding all the same.
    if (!accepted(attempt, trial.baseline.literal)) trial.fired("The call failed under the file-size limit.");
    await trial.restart();
    await settle(trial, "restarted");
  },
});

/** Linux can limit a process that is already running. */
function limitRunning(trial: Trial): boolean {
  const limit = (pid: number): boolean =>
    spawnSync("prlimit", [`--pid=${pid}`, "--fsize=0"], { timeout: 5000 }).status === 0;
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
