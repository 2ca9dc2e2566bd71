// The controls that say where a fault can come between a call's steps, and what unlike calls do in each order.
import { named, quote } from "../base/quote.js";
import { type Fault, overlapsCalls } from "../faults/fault.js";
import { Inconclusive } from "../model/event.js";
import { type Call, callsOf, type History, lastReply, succeeded } from "../model/history.js";
import { LONG_SERIES, type Scenario, WIDTH } from "../model/plan.js";
import type { Phase, TracingMethod } from "../model/step.js";
import { isExplained } from "../oracle/assess.js";
import type { Baseline } from "../oracle/baseline.js";
import { pointsOf } from "../oracle/points.js";
import { LATER_CALL } from "../oracle/quota.js";
import { pairOf } from "../oracle/serial-orders.js";
import { platform } from "../process/platform.js";
import type { TrialOrder } from "../trial/run-trial.js";
import { tracingMethods } from "../trial/stepper.js";
import { nextAlongside, terminate, untilStored } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import type { Workload } from "../trial/workload.js";
import type { Untested } from "./verdict.js";

/** A trial that is killed in the last of these has room for one fresh call. A slow tool gets only the first two. */
const TRACED_CALLS: readonly Phase[] = ["first-call", "call", ...Array<Phase>(WIDTH - 3).fill("later-call")];
const SLOW_CALL_MS = 1000;
const QUICK_CALL_MS = 50;
/** A limit for each second has lapsed by then. */
const RATE_LIMIT_MS = 1100;

/** For the review: the most that the traced controls come to, and how often each pair of calls is made in series. */
export const TRACED_CONTROLS = { trials: 2, calls: LONG_SERIES + WIDTH + 2 };
export const SERIAL_RUNS = 4;

/** Runs a control that only teaches. `doubt` says what keeps it from that, if anything does. */
export type Perform = (order: TrialOrder, doubt: (history: History) => Untested | undefined) => Promise<History>;

/** Tries each way of following the target's steps, until one shows them all. Absent where none ran to its end. */
export async function findSteps(
  scenario: Scenario,
  baseline: Baseline,
  faults: readonly Fault[],
  perform: Perform,
): Promise<{ traced?: History; longSeries: number }> {
  const long = faults.some(overlapsCalls);
  const isStored = Boolean(baseline.durability?.durable);
  const runs: History[] = [];
  // Under strace a start takes many times as long, and all that it could show of such a call the stand-in has seen.
  const onlyUsesApi = baseline.contained && baseline.api && baseline.changedFiles.length === 0;
  const methods = tracingMethods().filter((method) => method !== "strace" || !onlyUsesApi);
  for (const method of isStored ? methods : long ? [undefined] : []) {
    const label = { scenario: scenario.name, control: method ? "traced" : "long-series", variant: method };
    const workload = tracedControl(method, long && runs.length === 0);
    const history = await perform(
      { label, workload, scenario },
      ({ ended }) => ended && { verdict: "skipped", reason: `Its steps could not be followed. ${ended.reason}` },
    );
    if (!history.ended) runs.push(history);
    if (pointsOf(runs.at(-1))?.partial === false) break;
  }
  const [first] = runs;
  return {
    traced: runs.findLast((history) => pointsOf(history)) ?? first,
    longSeries: first && isExplained(first, baseline) ? callsOf(first).length : 0,
  };
}

/** The orders of the scenario's call and the one alongside it at `index`. Empty where they teach nothing. */
export async function runSerialOrders(
  scenario: Scenario,
  index: number,
  tracing: TracingMethod | undefined,
  perform: Perform,
): Promise<History[]> {
  const tool = named(scenario.alongside?.[index]?.tool);
  const runs: History[] = [];
  const works = (history: History): boolean => pairOf(history)[1]?.attempts.some(succeeded) ?? false;
  for (let run = 0; run < SERIAL_RUNS; run++) {
    const reversed = run % 2 === 1;
    const label = { scenario: scenario.name, control: "serial", variant: `${tool} ${reversed ? "first" : "second"}` };
    let gap: Untested | undefined;
    const doubt = (history: History): Untested | undefined => {
      const neverWorks = reversed && !history.ended && ![...runs, history].some(works);
      const reply = (): string => quote(lastReply(pairOf(history)[1] as Call), 300);
      gap = neverWorks
        ? { verdict: "inconclusive", reason: `${tool} fails in either order: ${reply()}` }
        : history.ended;
      return gap;
    };
    runs.push(await perform({ label, workload: serialControl(index, reversed, tracing), scenario }, doubt));
    if (gap) return [];
  }
  return runs;
}

async function traced(trial: Trial, phase: Phase, work: () => Promise<unknown>): Promise<void> {
  if (trial.stepper) trial.historyWriter.record({ kind: "trace", ...(await trial.stepper.trace(phase, work)) });
  else await work();
}

/** Some calls and a restart, with each step noted. With `long`, a target that shows none gets a long series instead. */
function tracedControl(tracing: TracingMethod | undefined, long: boolean): Workload {
  return {
    tracing,
    sends: () => LONG_SERIES,
    start: (trial) => traced(trial, "first-start", async () => (await trial.start()).roundTrip()),
    async run(trial) {
      const { history, baseline } = trial;
      const { repeatable, callMs, durability } = baseline;
      for (const phase of TRACED_CALLS.slice(0, Math.min(repeatable, callMs < SLOW_CALL_MS ? WIDTH : 2))) {
        await untilStored(trial);
        const call = trial.nextCall();
        await traced(trial, phase, () => trial.call(call).then(() => untilStored(trial)));
        if (baseline.replies.outcomeOf(call, history.dir) !== "acknowledged")
          throw new Inconclusive(`A call was answered with ${quote(lastReply(call))}`);
      }
      const isLong = long && !pointsOf(history) && callMs < QUICK_CALL_MS;
      const length = repeatable < WIDTH ? repeatable : isLong ? LONG_SERIES : (baseline.quota?.calls ?? 0);
      while (callsOf(history).length < length) await trial.call();
      await untilStored(trial);
      if (durability?.durable) {
        await traced(trial, "exit", () => trial.leave());
        await traced(trial, "restart", async () => (await trial.start()).roundTrip());
      }
      await trial.observe(durability?.durable ? "restarted" : "after", true);
      if (repeatable < WIDTH || (long && baseline.quota)) {
        // Stock stays sold out. A limit on the rate, or for each process, does not.
        await trial.pause(RATE_LIMIT_MS);
        await trial.call();
        if (baseline.quota) await trial.observe(LATER_CALL);
      }
      // Over HTTP that is how it left before. Under strace, the signal would be strace's.
      if (durability?.durable && tracing === "preload" && trial.session.pipes && platform.signals)
        await traced(trial, "sigterm", () => terminate(trial));
    },
  };
}

/** The scenario's call and the one alongside it at `index`, one after the other. */
function serialControl(index: number, reversed: boolean, tracing: TracingMethod | undefined): Workload {
  return {
    tracing,
    sends: () => 2,
    async run(trial) {
      await untilStored(trial);
      const pair = nextAlongside(trial, index);
      const [first, second] = reversed ? [pair[1], pair[0]] : pair;
      await traced(trial, "first-call", () => trial.call(first).then(() => untilStored(trial)));
      await trial.observe("first");
      await trial.call(second);
      await untilStored(trial);
      await trial.observe("after");
      if (!trial.baseline.durability?.durable) return;
      await trial.restart();
      await trial.observe("restarted");
    },
  };
}
