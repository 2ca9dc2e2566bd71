import { quote } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import { type Call, replyText, succeeded, toolOf } from "../model/history.js";
import { hint } from "../model/mcp.js";
import type { ControlName } from "../model/plan.js";
import { WIDTH } from "../model/plan.js";
import { stampOf } from "../observers/files.js";
import { hasChanged, LATE } from "../oracle/reading.js";
import { readsAsRefusal } from "../oracle/standing.js";
import type { Procedure } from "../trial/procedure.js";
import type { Trial } from "../trial/trial.js";

/** One call; in a survey, none. With `restart`, it also learns whether the state outlives the process. */
export function onceControl(restart: boolean): Procedure {
  return {
    sends: () => 1,
    async run(trial) {
      const { history } = trial;
      history.processes = trial.session.tree?.members().map(({ name }) => name);
      if (!history.scenario) return checkServing(trial);
      // A second reading shows what the observer changes by itself.
      await trial.observe("before-again");
      const stamp = stampOf(trial.dir);
      const { attempt } = await trial.call();
      await trial.observe("after");
      if (!succeeded(attempt)) throw new Inconclusive(`The plain call failed: ${quote(replyText(attempt), 300)}`);
      const writes = trial.observer !== undefined && !hint(toolOf(history), "readOnlyHint");
      for (const ms of writes ? trial.context.waits.settleMs : []) {
        if (hasChanged(history)) break;
        await trial.pause(ms);
        await trial.observe(LATE);
      }
      if (writes && !hasChanged(history) && readsAsRefusal(attempt)) {
        throw new Inconclusive(
          `The plain call changed nothing, and its reply reads as a refusal: ${quote(replyText(attempt), 300)}`,
        );
      }
      await checkServing(trial);
      history.changedDir = stampOf(trial.dir) !== stamp;
      if (!restart || !writes || !trial.session.tree || !hasChanged(history)) return;
      await trial.leave();
      // Some servers write only as they leave.
      history.changedDirOnExit = stampOf(trial.dir) !== stamp;
      await trial.restart();
      await trial.observe("restarted");
    },
  };
}

/** A target that dies just after its last reply would otherwise seem to have left with us. */
async function checkServing(trial: Trial): Promise<void> {
  if ((await trial.session.roundTrip()).kind === "none") throw new Inconclusive("The target stopped answering.");
}

async function inSeries(trial: Trial, calls: readonly Call[]): Promise<void> {
  for (const [index, call] of calls.entries()) {
    await trial.call(call);
    await trial.observe(`step-${index + 1}`);
  }
}

const eightCalls = (trial: Trial): Call[] => Array.from({ length: WIDTH }, () => trial.nextCall());

export const LATER_CONTROLS: Record<Exclude<ControlName, "once">, Procedure> = {
  twice: {
    sends: () => 2,
    run(trial) {
      const call = trial.nextCall();
      return inSeries(trial, [call, call]);
    },
  },
  series: { sends: () => WIDTH, run: (trial) => inSeries(trial, eightCalls(trial)) },
  /** What differs between the two orders depends on order or on chance, so no race is held to it. */
  reversed: { sends: () => WIDTH, run: (trial) => inSeries(trial, eightCalls(trial).reverse()) },
};
