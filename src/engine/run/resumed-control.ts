// Finds what a new process needs of the setup before it takes a call as the first process did.
import { quote } from "../base/quote.js";
import { callsOf, type History, lastReply, setupOf } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import { isExplained } from "../oracle/assess.js";
import type { Baseline } from "../oracle/baseline.js";
import { hasWritten } from "../oracle/inference/resuming.js";
import { placeholdersIn } from "../plan/placeholders.js";
import { settle, untilStored } from "../trial/steps.js";
import type { Workload } from "../trial/workload.js";
import type { Perform } from "./step-controls.js";
import type { Untested } from "./verdict.js";

/** For the review: the most that it comes to. */
export const RESUMED_CONTROL = { trials: 3, calls: 3 };

/** The run of the control that worked. Absent where none did, or none is needed. */
export async function tryResuming(
  scenario: Scenario,
  baseline: Baseline,
  perform: Perform,
): Promise<History | undefined> {
  const { once } = baseline.controls;
  if (!once || scenario.setup.length === 0 || !baseline.durability?.durable) return undefined;
  const setup = setupOf(once);
  const known = baseline.setupAgain;
  // The least first: what the observer needs, then also what wrote nothing, then all.
  const choices = [
    known,
    setup.flatMap((call) => (known.includes(call.n) || !hasWritten(once, call, baseline.external) ? call.n : [])),
    setup.map(({ n }) => n),
  ];
  const distinct = choices.filter((choice, index) => choice.length !== choices[index - 1]?.length);
  const failed: History[] = [];
  for (const choice of distinct) {
    const variant = choice.length > 0 ? `with setup ${choice.join(", ")}` : undefined;
    // What is in doubt with no further setup call is in doubt after any restart.
    const works = (run: History): boolean => isExplained(run, baseline, choice === known);
    const history = await perform(
      { label: { scenario: scenario.name, control: "resumed", variant }, workload: resumedControl(choice), scenario },
      (run) => (choice === distinct.at(-1) && !works(run) ? gapIn([...failed, run], scenario, baseline) : undefined),
    );
    if (works(history)) return history;
    failed.push(history);
  }
  return undefined;
}

/** A call that quotes a reply of the setup may hold a key to that process. Any other should work in the next one. */
function gapIn(runs: readonly History[], scenario: Scenario, { replies }: Baseline): Untested {
  const calls = runs.flatMap((run) =>
    callsOf(run).map((call) => ({ call, outcome: replies.outcomeOf(call, run.dir) })),
  );
  const [first] = calls;
  const quotesSetup = placeholdersIn(scenario.call).some(({ name }) => /^setup\.\w+\.result/.test(name));
  if (!first || quotesSetup || calls.some(({ outcome }) => outcome === "acknowledged")) {
    const why = "A new process does not take one as the first did, with or without the setup calls.";
    return { verdict: "skipped", reason: `No new call is made after a restart. ${why}` };
  }
  return {
    verdict: "inconclusive",
    reason: `After a clean restart the call is answered with ${quote(lastReply(first.call))}, and repeating the setup does not help. Check that the target can go on from its own data.`,
  };
}

/** No call comes before the restart: it could store what until then only the process knew. */
function resumedControl(setupAgain: readonly number[]): Workload {
  return {
    sends: () => 1,
    async run(trial) {
      await untilStored(trial);
      trial.setupAgain = setupAgain;
      await trial.restart();
      const { call } = await trial.call();
      if (trial.baseline.replies.outcomeOf(call, trial.dir) === "acknowledged") await settle(trial, "restarted");
    },
  };
}
