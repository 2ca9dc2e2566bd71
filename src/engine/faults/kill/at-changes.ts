// Where a target's steps cannot be followed, or on real data: kills as soon as a file is seen to change.
import { posix } from "node:path";
import { Inconclusive } from "../../model/event.js";
import { type Call, callsOf, eventsOf, type FileChange, msBetween } from "../../model/history.js";
import { SIDECARS } from "../../observers/sqlite.js";
import { coverageOf } from "../../oracle/coverage.js";
import { ChangeTrap } from "../../trial/change-trap.js";
import { untilStored, writeFirst } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import type { CaseTrial } from "../fault.js";
import { BRIEF_CALL_MS, EARLIER_WRITES, endShot } from "./aftermath.js";

/** How often one trial kills: on scratch data, and on real data. */
export const SHOTS = 5;
export const SHOTS_ON_REAL_DATA = 3;
const MOST_FILES = 3;

/** The change that a kill waits for, and the share of the rest of the call that it then lets pass. */
interface Aim {
  at(path: string): boolean;
  share?: number;
}

export const killsAtChanges: CaseTrial = {
  async run(trial) {
    const { baseline, history, context } = trial;
    await writeFirst(trial, EARLIER_WRITES, true);
    const room = Math.min(context.isolated ? SHOTS : SHOTS_ON_REAL_DATA, baseline.repeatable - callsOf(history).length);
    const { planned, anyChange } = aimsOf(trial);
    const landed = (): boolean => coverageOf(history, baseline, []).has("killed-in-write");
    for (let shot = 1; ; shot++) {
      // A kill that came after the whole write shows little, so the last shots go for the earliest change of all.
      const aim = (shot < room || landed() ? planned[shot - 1] : undefined) ?? anyChange;
      const call = trial.nextCall();
      await context.withStartsPaused(() => shoot(trial, call, aim, shot));
      // A reply that was on its way counts against the kill.
      await trial.session.kill("first-change");
      const isLast = shot >= room || (shot >= planned.length && landed());
      if (!(await endShot(trial, call, isLast, isLast))) return;
      if (isLast) break;
    }
    if (eventsOf(history, "change").length === 0)
      throw new Inconclusive("Nothing changed in {{dir}} during the call, so the kill missed.");
  },
};

/** From the files that the control's call changed. A lock or a log changes first, and would spring every trap too early. */
function aimsOf({ baseline, history }: Trial): { planned: Aim[]; anyChange: Aim } {
  const files = baseline.changedFiles.filter(({ form }) => form !== "folder");
  const logs = files.some(({ appended }) => !appended) ? files.filter(({ appended }) => appended) : [];
  const isFile = ({ name }: FileChange, path: string): boolean =>
    path === name || SIDECARS.slice(0, 2).some((ending) => path === name + ending);
  // A file with a generated name is known by its folder and its extension.
  const kindOf = (path: string): string => `${posix.dirname(path)} ${posix.extname(path)}`;
  const isGenerated = (file: FileChange): boolean =>
    !file.existed && file.calls.length > 0 && baseline.tokens.length > 0;
  const aimAt = (file: FileChange): Aim => ({
    at: (path) =>
      isFile(file, path) ||
      (isGenerated(file) && kindOf(path) === kindOf(file.name) && !files.some((other) => isFile(other, path))),
  });
  const anyChange: Aim = { at: (path) => !logs.some((log) => isFile(log, path)) };
  const last = callsOf(history).at(-1)?.attempts[0];
  const callMs = Math.min(baseline.callMs, msBetween(history, last?.seq, last?.reply?.seq) ?? baseline.callMs);
  const midway = callMs > BRIEF_CALL_MS ? [1 / 3, 2 / 3].map((share) => ({ ...anyChange, share })) : [];
  const ordered = [...files.filter((file) => !logs.includes(file)), ...logs];
  return { planned: [...ordered.slice(0, MOST_FILES).map(aimAt), ...midway], anyChange };
}

async function shoot(trial: Trial, call: Call, { at, share }: Aim, shot: number): Promise<void> {
  const { callMs, lagMs, storeLagMs = 0 } = trial.baseline;
  const { session } = trial;
  // An earlier write that is still on its way must not spring the trap.
  await untilStored(trial);
  // On a busy machine, whoever is quicker decides whether the kill lands. The process is about to end anyway.
  session.tree?.deprioritize();
  const trap = new ChangeTrap(trial.dir, at, () => share ?? session.killNow("first-change"));
  try {
    const began = performance.now();
    const pending = trial.send(call, { optional: true });
    await pending.sent;
    const over = pending.answer.then(() => trial.pause(1.5 * Math.max(lagMs, storeLagMs) + 50)).catch(() => {});
    // Polling is quicker where a core is free. Where none is, a sleeper is woken sooner than a spinner gets its turn.
    if (!(await trap.wait(over, shot <= 2 || shot % 2 === 0 ? callMs : undefined))) return;
    trial.historyWriter.record({ kind: "change", session: trial.sessions.length });
    if (share) await trial.pause(share * Math.max(0, callMs - (performance.now() - began)));
    session.killNow("first-change");
  } finally {
    trap.release();
  }
}
