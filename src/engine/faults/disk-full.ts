import { randomBytes } from "node:crypto";
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Inconclusive, Skipped } from "../model/event.js";
import { filesAt } from "../model/history.js";
import type { Baseline } from "../oracle/baseline.js";
import { runSystemTool } from "../process/system-tool.js";
import { NoHandshake } from "../protocol/handshake.js";
import { readAfterRestart, retry, settle, untilStored, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { withDatabasesOpen } from "./disk-full/open-databases.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;
/** The call must outgrow the limit, and stay well below the size that servers accept. */
const MOST_BLOCKS = 1024;
const NO_PRLIMIT =
  "this system cannot limit a process that is running. Run disk-full on Linux, or leave it out of faults.";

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
  skip: (_, { api, touchesDir, external }) =>
    api?.needs.some(({ writes }) => writes) && !touchesDir && !external
      ? "The call writes to its API, and to no file."
      : undefined,
  sends: ({ retries }) => EARLIER_WRITES + 1 + Math.min(1, retries),
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES, true);
    await untilStored(trial);
    const room = limitRunning(trial) ? 0 : await withDatabasesOpen(trial, () => restartLimited(trial));
    trial.session.act("limit-files", room > 0 ? "with room to start" : undefined);
    const { call, answer } = trial.send(trial.nextCall(room > 0 ? { decorate: (token) => padded(token, room) } : {}));
    await answer;
    trial.fired("The call was made under the file-size limit.");
    await untilStored(trial);
    const isAcknowledged = (): boolean => trial.baseline.replies.outcomeOf(call, trial.dir) === "acknowledged";
    const failed = !isAcknowledged();
    if ((await readAfterRestart(trial)) !== "sound") return;
    if (!failed && trial.baseline.external)
      throw new Skipped(
        "The call was stored while the target could write no file. The limit does not reach a database server.",
      );
    if (!failed && takesNoRoom(trial.baseline)) throw new Skipped("The call puts no bytes in any file.");
    if (failed && trial.retries > 0) {
      // What the failed write left behind may be taken for the finished thing.
      await retry(trial, call);
      await settle(trial, "retried");
    }
    // A long text may be refused for its length. Only its success without the limit shows that the limit was the cause.
    if (room > 0 && !(failed && isAcknowledged()))
      throw new Inconclusive(`No write was shown to fail: the target needs room to start, and ${NO_PRLIMIT}`);
  },
});

/** In the control it only made folders, and moved or removed files. */
function takesNoRoom({ controls }: Baseline): boolean {
  const changes = filesAt(controls.once, "after") ?? [];
  const files = changes.filter(({ form }) => form !== "folder");
  const left = files.filter(({ hash }) => hash !== undefined);
  return changes.length > 0 && left.every(({ existed }) => !existed) && 2 * left.length <= files.length;
}

/** Linux can limit a process that is already running. */
function limitRunning(trial: Trial): boolean {
  const limit = (pid: number): boolean => runSystemTool("prlimit", [`--pid=${pid}`, "--fsize=0"]) !== undefined;
  const members = trial.session.tree?.members() ?? [];
  return members.length > 0 && members.every(({ pid }) => limit(pid));
}

/**
 * Elsewhere a limit is set as a process starts, and it may write as it does: a log, or a pid file.
 * So where it cannot start with no room, it gets as little as will do. Returns the most bytes that a file may then hold.
 */
async function restartLimited(trial: Trial): Promise<number> {
  // While it runs: some of its files go when it leaves.
  const fits = Math.floor(largestFileIn(dirname(trial.dir)) / BLOCK_BYTES) + 1;
  await trial.leave();
  let problem = "";
  for (const blocks of [0, ...[fits, 4 * fits].filter((blocks) => blocks <= MOST_BLOCKS)]) {
    try {
      await trial.start({
        wrap: ({ command, args, ...rest }) => ({
          ...rest,
          command: "/bin/sh",
          args: ["-c", `ulimit -f ${blocks} && exec "$0" "$@"`, command, ...args],
        }),
      });
      // Some shells count in blocks of twice the size.
      return 2 * blocks * BLOCK_BYTES;
    } catch (error) {
      if (!(error instanceof NoHandshake)) throw error;
      problem = error.message;
      if (trial.baseline.external && !trial.baseline.touchesDir)
        throw new Skipped("The call changes nothing in {{dir}}, and the target cannot start under a file-size limit.");
      // It has met a full disk, and may have left a file half written or a lock behind.
      trial.session.act("limit-files", "as it started");
    }
  }
  await readAfterRestart(trial);
  throw new Inconclusive(`The target cannot start under a file-size limit, and ${NO_PRLIMIT} It failed so: ${problem}`);
}

function largestFileIn(folder: string): number {
  const sizes = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? largestFileIn(path) : (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0);
  });
  return sizes.reduce((most, size) => Math.max(most, size), 0);
}

/** The token, and more text than `bytes`, of a kind that does not compress to less. */
function padded(token: string, bytes: number): string {
  return `${token} ${randomBytes(bytes).toString("hex").replace(/.{32}/g, "$& ").trim()}`;
}
