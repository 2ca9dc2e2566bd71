import { spread } from "../base/lists.js";
import type { Baseline } from "../oracle/baseline.js";
import { freshSends, recover } from "../trial/fresh-call.js";
import { LONG_CALL_MS, type Moment, sendUntil, timedMoments } from "../trial/moments.js";
import { SIGNAL_GRACE_MS, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { type CaseTrial, defineFault } from "./fault.js";

/** For a handler to run while a step waits. */
const HANDLER_MS = 30;
const MOST_UNCOMMITTED = 2;

export const signal = defineFault({
  name: "signal",
  summary:
    "SIGTERM, or SIGINT, with a call in flight; on scratch data also SIGTERM at its middle step, inside a transaction, at its progress or " +
    "halfway. Then the client leaves.",
  needs: ["signals"],
  cases: [
    ...["SIGTERM", "SIGINT"].map((variant) => ({ variant, tool: "used" as const })),
    {
      variant: "midway",
      tool: "needed",
      extra: true,
      requires: ["signalled-midway"],
      ifPossible: "signalled-midway",
      mostTrials: 2 + MOST_UNCOMMITTED,
      trials: signalsMidway,
    },
  ],
  byDefault: "if-read-only",
  requires: ["signalled"],
  endsProcess: true,
  state: "seen",
  several: true,
  timing: true,
  traced: true,
  reusesProcess: () => true,
  sends: (allowance) => 2 + freshSends(allowance),
  async run(trial, variant) {
    if (trial.history.scenario) {
      await writeFirst(trial, 1);
      await trial.send(trial.nextCall(), { optional: true }).sent;
    }
    send(trial, variant as NodeJS.Signals);
    await leaveAndRecover(trial);
  },
});

function send(trial: Trial, name: NodeJS.Signals): void {
  const { session } = trial;
  if (!session.tree || session.tree.exit) return;
  session.act("signal", name);
  session.tree.signalRoot(name);
  trial.fired(`${name} was sent.`);
}

async function leaveAndRecover(trial: Trial): Promise<void> {
  await trial.session.tree?.ended(SIGNAL_GRACE_MS + trial.baseline.callMs, trial.signal);
  await trial.session.leave();
  await recover(trial);
}

/** Under strace, the signal would be strace's. */
function signalsMidway(baseline: Baseline): CaseTrial[] {
  const { points, callMs, progress } = baseline;
  const steps = (points?.method === "preload" ? points.kill : []).filter(
    ({ phase, after }) => phase === "call" && after,
  );
  const middle = steps[Math.floor((steps.length - 1) / 2)];
  const timed = progress > 2 ? [{ progress: Math.floor(progress / 2) }] : timedMoments({ ...baseline, progress: 0 }, 1);
  return [
    ...[...(middle ? [middle] : []), ...spread(points?.uncommitted ?? [], MOST_UNCOMMITTED)].map((point) => ({
      tracing: points?.method,
      run: signalAt(point),
    })),
    ...(callMs >= LONG_CALL_MS || progress > 2 ? timed.map((moment) => ({ run: signalAt(moment) })) : []),
  ];
}

const signalAt =
  (moment: Moment): CaseTrial["run"] =>
  async (trial) => {
    await writeFirst(trial, 1);
    await sendUntil(trial, trial.nextCall(), moment, (_, defer) => {
      defer();
      send(trial, "SIGTERM");
      return trial.pause(HANDLER_MS);
    });
    // The call was over first.
    if (!trial.history.events.some(({ kind }) => kind === "paused")) send(trial, "SIGTERM");
    await leaveAndRecover(trial);
  };
