import { freshSends } from "../trial/fresh-call.js";
import { writeFirst } from "../trial/steps.js";
import { defineFault, unlessRetryRepeats } from "./fault.js";
import { EARLIER_WRITES, killAndRetry, retryAfterNewerCall } from "./kill/aftermath.js";
import { killsAtChanges, SHOTS, SHOTS_ON_REAL_DATA } from "./kill/at-changes.js";
import { killsAtMoments, killsAtSteps, MOST_TRIALS, SHOTS_IN_A_TRIAL } from "./kill/at-steps.js";

export const kill = defineFault({
  name: "kill",
  summary:
    "SIGKILL of the whole process tree, with acknowledged writes in place: just after the request; between any two " +
    "steps of the call, of a start and of a shutdown, or else by timing; and just after the reply. Then a restart, a reading, a new " +
    "call and a retry.",
  needs: ["process"],
  cases: [
    { variant: "after-request", tool: "needed", early: true, requires: ["killed-in-flight"] },
    {
      variant: "first-change",
      tool: "needed",
      requires: ["killed-in-write"],
      ifPossible: "killed-in-write",
      mostTrials: MOST_TRIALS,
      trials(baseline) {
        const { points, changedFiles, isolated } = baseline;
        const byTiming = [
          ...(changedFiles.length > 0 ? [killsAtChanges] : []),
          ...(isolated ? killsAtMoments(baseline) : []),
        ];
        return points ? [...killsAtSteps(points, baseline), ...(points.partial ? byTiming : [])] : byTiming;
      },
    },
    { variant: "after-reply", tool: "needed", requires: ["killed-after-reply"] },
  ],
  byDefault: "if-isolated",
  requires: [],
  state: "stored",
  several: true,
  timing: true,
  traced: true,
  reusesProcess: unlessRetryRepeats,
  sends(allowance) {
    const retry = Math.min(1, allowance.retries);
    if (!allowance.isolated) return EARLIER_WRITES + SHOTS_ON_REAL_DATA + retry;
    return EARLIER_WRITES + Math.max(SHOTS, SHOTS_IN_A_TRIAL) * (1 + retry + freshSends(allowance));
  },
  skip: (_, { changedFiles, touchesDir, isolated }, variant) =>
    variant === "first-change" && changedFiles.length === 0 && (touchesDir || !isolated)
      ? "The call changes nothing in {{dir}}."
      : undefined,
  async run(trial, variant = "") {
    await writeFirst(trial, EARLIER_WRITES, true);
    const call = trial.nextCall();
    if (variant === "after-reply") await trial.answered(trial.send(call, { drop: true }));
    else await trial.send(call, { optional: true }).sent;
    if (await killAndRetry(trial, variant, call, true)) await retryAfterNewerCall(trial, call);
  },
});
