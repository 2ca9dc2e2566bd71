// The ways in which `race` and `two-processes` make two calls overlap, beyond sending many at once.

import { inGroups, spread } from "../base/lists.js";
import { within } from "../base/wait.js";
import { Inconclusive, Skipped } from "../model/event.js";
import { type Call, callsOf, eventsOf } from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import type { Point } from "../model/step.js";
import type { Baseline } from "../oracle/baseline.js";
import { NoHandshake } from "../protocol/handshake.js";
import type { Session } from "../protocol/session.js";
import type { PendingCall } from "../trial/caller.js";
import { atPoint } from "../trial/moments.js";
import {
  allAnswered,
  nextAlongside,
  queuedLimit,
  readAfterRestart,
  settle,
  untilStored,
  writeFirst,
} from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import type { Case, CaseTrial } from "./fault.js";

/** Whether both calls go to one process, or each to its own. */
export type Sharing = "one-process" | "two-processes";

type Pair = readonly [Call, Call];
type Sessions = readonly [Session, Session];

const MOST_HELD = 9;
/** After one earlier write, as many as leave a trial within the length of the series. */
const PAIRS_IN_A_TRIAL = Math.floor((WIDTH - 1) / 2);
/** For each of the two tools, where unlike calls are raced, and where the calls run out. */
const MOST_HELD_ALONE = 3;
/** Beside three times the call's own. Long enough for a busy machine, and too short for a lock to seem stale. */
const HOLD_MS = 250;
/** Each call with an unknown outcome doubles the accounts that must be tried. */
const MOST_REFUSED = 6;

export async function startSecond(trial: Trial): Promise<Session> {
  return trial.start().catch((error) => {
    throw error instanceof NoHandshake && !error.timedOut
      ? new Skipped(`A second process refuses to start: ${error.message}`)
      : error;
  });
}

async function sessionsFor(trial: Trial, sharing: Sharing): Promise<Sessions> {
  const first = trial.session;
  return [first, sharing === "one-process" ? first : await startSecond(trial)];
}

/** Either of two processes may answer from its own cache, so neither is asked. */
async function staysSound(trial: Trial, sharing: Sharing, label: string): Promise<boolean> {
  await untilStored(trial);
  if (sharing === "two-processes" && !trial.observer?.files) return true;
  return (await settle(trial, label)) !== "wrong";
}

/** Where each call replaces the one before, two writers show only by tearing the file, which takes unequal lengths. */
function nextPair(trial: Trial): Pair {
  const { tokens } = trial.baseline;
  const replaces = tokens.length > 0 && tokens.every(({ keeps, ownFile }) => keeps === 1 && !ownFile);
  return [trial.nextCall(), trial.nextCall(replaces ? { decorate: (token) => `${token}xxxxxxxx` } : {})];
}

async function sendTogether(trial: Trial, [a, b]: Pair, [first, second]: Sessions): Promise<void> {
  const options = { timeoutMs: queuedLimit(trial, 2) };
  await allAnswered(
    trial,
    first.together(() => [trial.send(a, options, first), trial.send(b, options, second)]),
  );
}

/** Holds the first call at a step while the second runs. A server that locks makes the second wait instead. */
async function sendHeld(trial: Trial, [a, b]: Pair, [first, second]: Sessions, point: Point): Promise<void> {
  const holdMs = HOLD_MS + 3 * trial.baseline.callMs;
  const options = { timeoutMs: queuedLimit(trial, 2) + Math.round(holdMs) };
  const pending: PendingCall[] = [];
  const send = (call: Call, session: Session): Promise<unknown> => {
    pending.push(trial.send(call, options, session));
    return Promise.resolve(pending.at(-1)?.answer).then(() => untilStored(trial).then(() => true));
  };
  const sendSecond = (defer: () => void): Promise<unknown> => {
    defer();
    return within(send(b, second), holdMs + 2 * (trial.baseline.storeLagMs ?? 0), trial.signal);
  };
  if (!(await atPoint(trial, point, () => send(a, first), sendSecond))) await send(b, second);
  await allAnswered(trial, pending);
}

/** In one process, a step that blocks it lets no other call come between. */
function openTo(sharing: Sharing, holds: readonly Point[]): Point[] {
  return holds.filter(({ before }) => sharing === "two-processes" || before?.concurrent);
}

function callAndRetry(trial: Trial): Pair {
  const call = trial.nextCall();
  return [call, call];
}

function heldTrials({ points, repeatable, quota }: Baseline, sharing: Sharing, pairOf: typeof nextPair): CaseTrial[] {
  if (!points) return [];
  const open = openTo(sharing, points.hold);
  // Where something runs out, the pair competes for the last one.
  const last = repeatable < WIDTH ? repeatable : quota?.calls;
  const groups =
    last === undefined
      ? inGroups(spread(open, MOST_HELD), PAIRS_IN_A_TRIAL)
      : inGroups(spread(open, MOST_HELD_ALONE), 1);
  return groups.map((group) => ({
    tracing: points.method,
    async run(trial) {
      await writeFirst(trial, last === undefined ? 1 : last - 1);
      await untilStored(trial);
      const sessions = await sessionsFor(trial, sharing);
      for (const point of group) {
        await sendHeld(trial, pairOf(trial), sessions, point);
        trial.fired("One call was held at a step while another was sent.");
        if (!(await staysSound(trial, sharing, `pair-${point.index}`))) return;
      }
      await readAfterRestart(trial);
    },
  }));
}

const pairsTrial = (sharing: Sharing): CaseTrial => ({
  async run(trial) {
    const { history, baseline } = trial;
    const sessions = await sessionsFor(trial, sharing);
    const refused = (): Call[] =>
      callsOf(history).filter((call) => baseline.replies.outcomeOf(call, history.dir) !== "acknowledged");
    for (let pair = 1; 2 * pair <= baseline.longSeries && refused().length < MOST_REFUSED; pair++) {
      await sendTogether(trial, nextPair(trial), pair % 2 === 0 ? sessions : [sessions[1], sessions[0]]);
      if (!(await staysSound(trial, sharing, `pair-${pair}`))) return;
    }
    trial.fired(`${callsOf(history).length} calls were sent, two at a time.`);
    await readAfterRestart(trial);
  },
});

/** Each pair starts from the state that its serial orders started from, and so has a trial of its own. */
function alongsideTrials({ orders, points }: Baseline, sharing: Sharing): CaseTrial[] {
  return orders.flatMap((known, index) =>
    ([0, 1] as const).flatMap((leader) => {
      const holds = openTo(sharing, known?.holds[leader] ?? []);
      return [undefined, ...spread(holds, MOST_HELD_ALONE)].map(
        (point): CaseTrial => ({
          tracing: point && points?.method,
          async run(trial) {
            if (!known) throw new Inconclusive("Its serial orders failed, so there is nothing to compare with.");
            await untilStored(trial);
            const sessions = await sessionsFor(trial, sharing);
            const [a, b] = nextAlongside(trial, index);
            const pair = leader === 0 ? ([a, b] as const) : ([b, a] as const);
            await (point ? sendHeld(trial, pair, sessions, point) : sendTogether(trial, pair, sessions));
            if (point && eventsOf(trial.history, "paused").length === 0)
              throw new Skipped("The call did not take the step at which it was to be held.");
            trial.fired("The call and the one alongside it were in flight together.");
            if (await staysSound(trial, sharing, "after")) await readAfterRestart(trial);
          },
        }),
      );
    }),
  );
}

/** A client that tires of waiting sends its retry while the first attempt is still at work. */
export const HELD_RETRY: Case = {
  variant: "held-retry",
  tool: "needed",
  extra: true,
  ifPossible: "overlapped",
  when: ({ limits }, scenario) => scenario?.expect?.retrySafe === true && limits.retries > 0,
  mostTrials: MOST_HELD / PAIRS_IN_A_TRIAL,
  trials: (baseline) => heldTrials(baseline, "one-process", callAndRetry),
};

export function overlapCases(sharing: Sharing): Case[] {
  return [
    {
      variant: "held",
      tool: "needed",
      extra: true,
      ifPossible: sharing === "one-process" ? "overlapped" : "overlapped-across-processes",
      mostTrials: Math.max(MOST_HELD / PAIRS_IN_A_TRIAL, MOST_HELD_ALONE),
      trials: (baseline) => heldTrials(baseline, sharing, nextPair),
    },
    {
      variant: "pairs",
      tool: "needed",
      extra: true,
      trials: ({ longSeries }) => (longSeries > WIDTH ? [pairsTrial(sharing)] : []),
    },
    {
      variant: "alongside",
      tool: "alongside",
      mostTrials: 2 * (1 + MOST_HELD_ALONE),
      trials: (baseline) => alongsideTrials(baseline, sharing),
    },
  ];
}
