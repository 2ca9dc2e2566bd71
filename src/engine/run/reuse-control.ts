// Whether a process that has served one trial can serve the next, once its folder has been made as new.
import { normalize } from "../base/mask.js";
import { type History, lastReply, observation } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { isIsolated } from "../plan/plan.js";
import { usesTrialName } from "../plan/store-commands.js";
import type { TrialOrder } from "../trial/run-trial.js";
import type { Handover } from "../trial/spare.js";
import type { Workload } from "../trial/workload.js";
import type { FaultTrial } from "./schedule.js";
import type { Spares } from "./spares.js";

/** The first trial finds what a process loads as it starts, and the second what it keeps from a call, such as a counter. */
export const REUSE_CONTROL = { trials: 2, calls: 2 };

/** With fewer the control saves little. A regression has one, and so always gets fresh processes. */
const LEAST_FAULTS = 3;
/** Past this, the control's calls take longer than the starts that it could save. */
const SLOW_CALL_MS = 2000;

/** Whether `{{dir}}` is all that a trial owns, and enough of a scenario's `trials` could reuse a process. */
export function mayReuse(plan: Plan, trials: readonly FaultTrial[]): boolean {
  const { target, upstream, confine } = plan;
  const hasMore = upstream || confine || target.url || target.prepare || target.cleanup || usesTrialName(plan);
  const faults = new Set(trials.flatMap(({ fault }) => (fault.reusesProcess ? fault : [])));
  return isIsolated(plan) && !hasMore && faults.size >= LEAST_FAULTS;
}

/** Makes the call of `once` again in the process that it left. The replies, the readings and every file must come out the same. */
export async function keepsNoState(
  baseline: Baseline,
  spares: Spares,
  perform: (order: TrialOrder, handover: Handover) => Promise<History>,
): Promise<boolean> {
  const { once } = baseline.controls;
  if (!once || !isQuickWriter(baseline)) return false;
  const { scenario } = once;
  const contents = spares.find(scenario)?.contents();
  const order = { label: { scenario: scenario?.name, control: "reused" }, workload: reuseControl(once), scenario };
  for (let round = 0; round < REUSE_CONTROL.trials; round++) {
    if (!contents || !spares.find(scenario)) return false;
    const history = await perform(order, { ...spares.handover(scenario), hasNoFault: true });
    const isAlike = repliesIn(history) === repliesIn(once) && readsAlike(history, once, "after");
    if (!isAlike || spares.find(scenario)?.contents() !== contents) return false;
  }
  return true;
}

function isQuickWriter({ works, visible, touchesDir, durability, callMs, lagMs, storeLagMs }: Baseline): boolean {
  const isStored = works && visible && touchesDir && durability?.durable === true;
  return isStored && lagMs === 0 && storeLagMs !== undefined && callMs + storeLagMs < SLOW_CALL_MS;
}

const reuseControl = (once: History): Workload => ({
  sends: () => 1,
  async run(trial) {
    if (!readsAlike(trial.history, once, "before")) return;
    await trial.call();
    await trial.observe("after");
  },
});

const repliesIn = ({ calls, dir }: History): string =>
  JSON.stringify(calls.map((call) => normalize(lastReply(call), dir)));

/** Whether two trials' readings differ only in their tokens, their folders and their times. */
export function readsAlike(one: History, other: History, label: string): boolean {
  const [a, b] = [one, other].map((history) =>
    observation(history, label)
      // A reader that is asked about each call is asked about more of them where a trial makes several.
      ?.parts.filter(({ n = 1 }) => n === 1)
      .map(({ name, text }) => normalize(`${name}\n${text}`, history.dir))
      .sort(),
  );
  return a !== undefined && a.length === b?.length && a.every((text, index) => text === b[index]);
}
