// Kills at chosen moments. The process that is started after one kill is the next one killed.

import { inGroups, spread } from "../../base/lists.js";
import { WIDTH } from "../../model/plan.js";
import type { Phase, Point, TracingMethod } from "../../model/step.js";
import type { Baseline } from "../../oracle/baseline.js";
import type { Points } from "../../oracle/points.js";
import { makeFreshCall } from "../../trial/fresh-call.js";
import { atPoint, type Moment, sendUntil, timedMoments } from "../../trial/moments.js";
import { settle, terminate, untilStored, writeFirst } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import type { CaseTrial } from "../fault.js";
import { BRIEF_CALL_MS, EARLIER_WRITES, endShot, killAndRecover } from "./aftermath.js";

/** Of more points than this, an even spread is tried. */
const MOST_POINTS: Record<Phase, number> = {
  "first-start": 8,
  "first-call": 8,
  call: 24,
  "later-call": 6,
  exit: 6,
  restart: 6,
  sigterm: 6,
};
const MOST_TIMED = 3;
/** Each kill takes two calls, the one killed and a new one, and a trial makes no more than the series did. */
export const SHOTS_IN_A_TRIAL: number = (WIDTH - EARLIER_WRITES) / 2;
export const MOST_KILL_POINTS: number = Object.values(MOST_POINTS).reduce((sum, most) => sum + most);
/** At worst, each point takes a trial of its own. One more kills at changes of files. */
export const MOST_TRIALS: number = MOST_KILL_POINTS + MOST_TIMED + 1;

/** Where a new process takes no call, a trial has one kill. */
const shotsInTrial = ({ repeatable, resumes }: Baseline): number =>
  !resumes ? 1 : Math.max(1, Math.min(SHOTS_IN_A_TRIAL, Math.floor((repeatable - EARLIER_WRITES) / 2)));

export function killsAtSteps({ kill, method }: Points, baseline: Baseline): CaseTrial[] {
  const of = (phase: Phase, most: number = MOST_POINTS[phase]): Point[] =>
    spread(
      kill.filter((point) => point.phase === phase),
      most,
    );
  const later = of("call");
  const first = of("first-call", later.length > 0 ? undefined : MOST_POINTS.call);
  return [
    ...inGroups(later, shotsInTrial(baseline)).map((points) => inCalls(points, EARLIER_WRITES, method)),
    ...first.map((point) => inCalls([point], 0, method)),
    ...of("later-call").map((point) => inCalls([point], point.earlierCalls ?? 0, method)),
    ...of("first-start").map((point) => inFirstStart(point, method)),
    ...inGroups([...of("exit"), ...of("sigterm")], shotsInTrial(baseline)).map((points) => inExits(points, method)),
    ...inGroups(of("restart"), SHOTS_IN_A_TRIAL).map((points) => inRestarts(points, method)),
  ];
}

/** Across the call's progress, or its time. */
export function killsAtMoments(baseline: Baseline): CaseTrial[] {
  if (baseline.callMs <= BRIEF_CALL_MS && baseline.changedFiles.length > 0) return [];
  const moments = timedMoments(baseline, MOST_TIMED);
  return inGroups(moments, shotsInTrial(baseline)).map((group) => inCalls(group, EARLIER_WRITES));
}

const inCalls = (moments: readonly Moment[], earlierWrites: number, tracing?: TracingMethod): CaseTrial => ({
  tracing,
  async run(trial) {
    await writeFirst(trial, earlierWrites, true);
    for (const moment of moments) {
      const call = trial.nextCall();
      await sendUntil(trial, call, moment, () => trial.session.kill("first-change", { held: "phase" in moment }));
      if (!(await endShot(trial, call, moment === moments.at(-1), true))) return;
    }
  },
});

/** `start` fails where the kill lands. */
async function killInStart(trial: Trial, point: Point, start: () => Promise<unknown>): Promise<void> {
  let killed = false;
  const work = (): Promise<unknown> =>
    start()
      .then(() => trial.session.roundTrip())
      .catch((error) => (killed ? undefined : Promise.reject(error)));
  await atPoint(trial, point, work, () => {
    killed = true;
    return trial.session.kill("first-change", { held: true });
  });
}

const inFirstStart = (point: Point, tracing: TracingMethod): CaseTrial => ({
  tracing,
  async start(trial) {
    await killInStart(trial, point, () => trial.start());
    trial.fired("The process tree was killed in its first start.");
    await trial.restart();
  },
  async run(trial) {
    if ((await makeFreshCall(trial)) === "sound") await settle(trial, "after");
  },
});

/** A host that has asked a server to leave kills it a moment later. */
const inExits = (points: readonly Point[], tracing: TracingMethod): CaseTrial => ({
  tracing,
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES, true);
    for (const point of points) {
      await untilStored(trial);
      const kill = (): Promise<void> => trial.session.kill("first-change", { held: true });
      await atPoint(trial, point, () => (point.phase === "sigterm" ? terminate(trial) : trial.leave()), kill);
      if (!(await killAndRecover(trial, "first-change"))) return;
    }
  },
});

const inRestarts = (points: readonly Point[], tracing: TracingMethod): CaseTrial => ({
  tracing,
  async run(trial) {
    await writeFirst(trial, EARLIER_WRITES, true);
    for (const point of points) {
      await trial.leave();
      await killInStart(trial, point, () => trial.start());
      if (!(await killAndRecover(trial, "first-change"))) return;
    }
  },
});
