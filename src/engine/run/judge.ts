import { quote } from "../base/quote.js";
import type { Check } from "../checks/check.js";
import type { Evidence } from "../checks/evidence.js";
import { CHECKS } from "../checks/list.js";
import { casesOf, type Fault, requiredFacts } from "../faults/fault.js";
import { faultNamed } from "../faults/list.js";
import { FACTS, type Fact } from "../model/coverage.js";
import type { Violation } from "../model/finding.js";
import { eventsOf, type History } from "../model/history.js";
import { actedAt } from "../oracle/acts.js";
import { assessAll, mayBeLate } from "../oracle/assess.js";
import type { Baseline } from "../oracle/baseline.js";
import { observerError } from "../oracle/comparison/integrity.js";
import { coverageOf } from "../oracle/coverage.js";
import type { Controls } from "../oracle/inference/samples.js";
import { afterOneCall } from "../oracle/reader.js";
import { withoutPrevious } from "../oracle/stores/upgrade.js";
import { lastMadeUp, routeAdvice } from "../oracle/upstream/advice.js";
import { atItsPoint } from "./at-its-point.js";
import { blindReason, showsNothing } from "./blind.js";
import { unlessMadeUp } from "./made-up-answers.js";
import type { Untested } from "./verdict.js";

export interface Judgement {
  violations: Array<{ check: Check; violation: Violation }>;
  untested?: Untested;
  /** The fault did not land, and another try might. */
  missed?: boolean;
  /** Its place among the trials of one case of a fault. */
  order?: number;
}

/** The facts that only timing stands in the way of. */
const AIMED: readonly Fact[] = [
  "cancelled-in-flight",
  "overlapped",
  "overlapped-across-processes",
  "killed-in-flight",
  "killed-in-write",
  "signalled-midway",
];

const inconclusive = (reason: string | undefined): Pick<Judgement, "untested"> =>
  reason === undefined ? {} : { untested: { verdict: "inconclusive", reason } };

/** Runs every check on a history, and says whether it shows all that its workload requires. A pure function. */
export function judge(whole: History, baseline: Baseline, controls: Controls): Judgement {
  const history = withoutPrevious(whole);
  const fault = faultNamed(history.label.fault);
  const states = assessAll(history, baseline);
  const coverage = coverageOf(whole, baseline, states);
  const acted = actedAt(whole, fault?.beginsWith);
  const evidence = {
    history,
    whole,
    baseline,
    controls,
    states,
    coverage,
    crashIsWarning: (seq: number): boolean => fault?.crashIsWarning === true && seq > acted,
  };
  const violations = CHECKS.flatMap((check) =>
    check
      .find(evidence)
      .map((violation) => ({ check, violation: atItsPoint(unlessMadeUp(violation, check, history), history) })),
  );

  // Once a fault has acted, a crash or a hang is the answer, not a reason to doubt it, unless the state was the question.
  const isAnswer = violations.some(
    ({ check, violation }) => ["crash", "hang"].includes(check.name) && violation.events.some((seq) => seq > acted),
  );
  if (fault && !fault.state && isAnswer) return { violations };
  if (history.ended) return { violations, untested: history.ended };
  const unsure = states.find(({ assessment }) => assessment.unsure)?.assessment.unsure;
  if (unsure) return { violations, ...inconclusive(unsure) };
  const limit = eventsOf(history, "platform-limit").at(-1);
  if (limit) return { violations, untested: { verdict: limit.verdict, reason: limit.text } };
  return { violations, ...(fault ? missingFacts(fault, evidence) : inconclusive(gapInControl(evidence))) };
}

function missingFacts(fault: Fault, { history, baseline, states, coverage }: Evidence): Omit<Judgement, "violations"> {
  // A workload ends at the first state that is wrong, which itself shows that the fault landed.
  if (states.some(({ assessment, state }) => mayBeLate(assessment) || state.invariant?.holds === false)) return {};
  const { scenario, label } = history;
  const missing = requiredFacts(fault, label.variant, scenario && baseline).filter((fact) => !coverage.has(fact));
  const [first] = missing;
  if (!first) return {};
  if (scenario && !baseline.visible && missing.includes("state-read"))
    return inconclusive(blindReason(scenario, baseline));
  const outran =
    missing.length === 1 && casesOf(fault).some((one) => one.variant === label.variant && one.ifPossible === first);
  return {
    untested: { verdict: outran ? "skipped" : "inconclusive", reason: FACTS[first] },
    missed: missing.every((fact) => AIMED.includes(fact)),
  };
}

/** What a control was to show and did not. */
function gapInControl({ history, baseline, controls }: Evidence): string | undefined {
  const { scenario, label } = history;
  if (!scenario) return undefined;
  if (history === controls.series && baseline.unmetModel)
    return `No part of the state behaves as a ${baseline.unmetModel}, which is its model here. Check the observer, and expect.model.`;
  if (label.control !== "once") return undefined;
  const state = afterOneCall(history);
  const failed =
    state &&
    (baseline.visible ? observerError(history, state, baseline) : state.parts.find((part) => part.failed)?.text);
  const withRoute = (reason: string): string =>
    [reason, routeAdvice(lastMadeUp(history, true))].filter(Boolean).join(" ");
  if (failed !== undefined) return withRoute(`The observer fails: ${quote(failed, 300)}`);
  const { stateContains, stateLacks, durable, model } = scenario.expect;
  if ((stateContains || stateLacks) && !state?.parts.length && state?.by !== "files")
    return blindReason(scenario, baseline);
  if (showsNothing(scenario, baseline) || ((durable || model) && !baseline.visible))
    return withRoute(blindReason(scenario, baseline));
  if (durable && label.round === undefined && eventsOf(history, "ready").length < 2)
    return "expect.durable needs a restart, and Shakedown did not start this server. Give its command, with {{port}}.";
  return undefined;
}
