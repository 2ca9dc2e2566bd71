import { posix } from "node:path";
import { type Call, callsOf, type FileChange } from "../model/history.js";
import { SIDECARS } from "../observers/sqlite.js";
import { assessAll } from "../oracle/assess.js";
import { coverageOf } from "../oracle/coverage.js";
import { ChangeTrap } from "../trial/change-trap.js";
import { readAfterRestart, retry, settle, untilStored, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;
/** How often `first-change` kills in one trial: on scratch data, and on real data. */
const SHOTS = 6;
const SHOTS_ON_REAL_DATA = 3;
const MOST_FILES = 3;
/** A call that takes longer than this is also killed part of the way through. */
const LONG_CALL_MS = 12;

/** The change that a kill waits for, and the share of the rest of the call that it then lets pass. */
interface Aim {
  at(path: string): boolean;
  share?: number;
}

export const kill = defineFault({
  name: "kill",
  summary:
    "SIGKILL of the whole process tree, with acknowledged writes in place: just after the request; at the first " +
    "change of each file that the call writes, and midway; and just after the reply. Then a restart, a reading and a retry.",
  needs: ["process"],
  cases: [
    { variant: "after-request", tool: "needed", requires: ["killed-in-flight"] },
    {
      variant: "first-change",
      tool: "needed",
      requires: ["killed-at-change", "killed-in-write"],
      ifPossible: "killed-in-write",
    },
    { variant: "after-reply", tool: "needed", requires: ["killed-after-reply"] },
  ],
  byDefault: "if-isolated",
  requires: [],
  state: "stored",
  several: true,
  timing: true,
  sends: ({ retries, isolated }) =>
    EARLIER_WRITES + (isolated ? SHOTS * (1 + Math.min(1, retries)) : SHOTS_ON_REAL_DATA + Math.min(1, retries)),
  skip: (_, { changedFiles }, variant) =>
    variant === "first-change" && changedFiles.length === 0 ? "The call changes nothing in {{dir}}." : undefined,
  async run(trial, variant = "") {
    await writeFirst(trial, EARLIER_WRITES, true);
    if (variant === "first-change") return killInsideWrites(trial);
    const call = trial.nextCall();
    if (variant === "after-reply") await trial.answered(trial.send(call, { drop: true }));
    else await trial.send(call, { optional: true }).sent;
    if (await killAndRead(trial, variant)) await retryAndRead(trial, call);
  },
});

async function killAndRead(trial: Trial, variant: string): Promise<boolean> {
  await trial.session.kill(variant);
  trial.fired(`The process tree was killed (${variant}).`);
  return (await readAfterRestart(trial)) === "sound";
}

async function retryAndRead(trial: Trial, call: Call): Promise<boolean> {
  if (trial.retries === 0) return true;
  await retry(trial, call);
  return (await settle(trial, "retried")) === "sound";
}

async function killInsideWrites(trial: Trial): Promise<void> {
  const { baseline, history, context } = trial;
  const room = Math.min(context.isolated ? SHOTS : SHOTS_ON_REAL_DATA, baseline.repeatable - callsOf(history).length);
  const { planned, anyChange } = aimsOf(trial);
  const landed = (): boolean => coverageOf(history, baseline, []).has("killed-in-write");
  for (let shot = 1; ; shot++) {
    // A kill that came after the whole write shows little, so the last shots go for the earliest change of all.
    const aim = (shot < room || landed() ? planned[shot - 1] : undefined) ?? anyChange;
    const call = trial.nextCall();
    await context.withStartsPaused(() => shoot(trial, call, aim, shot));
    const sound = await killAndRead(trial, "first-change");
    if (!sound && !(context.isolated && lostOnlyRecentWrites(trial))) return;
    const isLast = shot >= room || (shot >= planned.length && landed());
    // A retry that applies twice would spoil the state for the next shot.
    const retries = sound && (isLast || (context.isolated && baseline.repeats === false));
    if ((retries && !(await retryAndRead(trial, call))) || isLast) return;
  }
}

/** That may be a known failure, and a later shot may yet do worse. */
function lostOnlyRecentWrites({ history, baseline }: Trial): boolean {
  const mismatches = assessAll(history, baseline).flatMap(({ assessment }) => assessment.mismatches);
  return mismatches.length > 0 && mismatches.every(({ kind, extent }) => kind === "lost" && extent === "recent-writes");
}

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
  const [sent, answered] = [last?.seq, last?.reply?.seq].map((seq) => history.events[(seq ?? 0) - 1]?.at);
  const callMs = Math.min(baseline.callMs, sent && answered ? answered - sent : baseline.callMs);
  const midway = callMs > LONG_CALL_MS ? [1 / 3, 2 / 3].map((share) => ({ ...anyChange, share })) : [];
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
