import { eventsOf, type History } from "../model/history.js";
import type { Baseline } from "../oracle/baseline.js";
import { killsInside } from "../oracle/points.js";
import type { TrialOrder } from "../trial/run-trial.js";
import type { Handover } from "../trial/spare.js";
import type { Turn } from "../trial/turn.js";
import type { Performed, Subject } from "./control-runner.js";
import { type Judgement, judge } from "./judge.js";
import { readsAlike } from "./reuse-control.js";
import { AIMS } from "./schedule.js";
import type { Spares } from "./spares.js";
import type { Untested } from "./verdict.js";

/** One trial of a fault, as the controls have shaped it. */
export interface Attempt {
  order: TrialOrder;
  subject: Subject;
  /** Its place among the trials of its case. */
  index: number;
  /** How often it may yet be made, where its fault misses. */
  aims: number;
  /** An error that it showed in a reused process, and has yet to show in a fresh one. */
  suspected?: string;
}

interface FaultRunnerOptions {
  signal: AbortSignal;
  spares: Spares;
  /** No fault is judged before this. */
  taught: Promise<void>;
  perform(order: TrialOrder, baseline: Baseline, more: { turn?: Turn; handover?: Handover }): Promise<Performed>;
}

const skipped = (reason: string): Untested => ({ verdict: "skipped", reason });

/** Whether a trial may take over a process. A traced one needs a start of its own. */
export function reusesProcess({ workload }: TrialOrder, { keepsNoState, baseline }: Subject): boolean {
  return keepsNoState && !workload.tracing && !workload.start && workload.reusesProcess?.(baseline) === true;
}

/** Runs and judges the trials of faults, and makes one again where it shows too little. */
export class FaultRunner {
  /** The trials that could not start beside another. */
  readonly alone: Attempt[] = [];

  constructor(private readonly options: FaultRunnerOptions) {}

  async run(attempt: Attempt, turn?: Turn): Promise<void> {
    const { order, subject, index } = attempt;
    const { spares, taught, perform, signal } = this.options;
    const handover = reusesProcess(order, subject) ? spares.handover(subject.scenario) : undefined;
    const { history, end } = await perform(order, subject.baseline, { turn, handover });
    await taught;
    const judgement = { ...judge(history, subject.baseline, subject.controls), order: index };

    const doubt = handover?.taken && doubtOfReuse(history, judgement, subject);
    if (doubt) {
      subject.keepsNoState = false;
      const { reason, suspected } = doubt;
      end({
        violations: [],
        untested: skipped(signal.aborted ? reason : `${reason} It was run again in a fresh process.`),
      });
      // What takes luck to show must not be lost for having to show twice.
      return signal.aborted ? undefined : this.run(suspected ? { ...attempt, suspected, aims: AIMS } : attempt);
    }
    for (const place of killsInside(history)) subject.killedAt.add(place);
    // A target may allow only one process at a time.
    if (turn && eventsOf(history, "start").length > eventsOf(history, "ready").length && judgement.untested) {
      this.alone.push(attempt);
      return end({ violations: [], untested: skipped(`${judgement.untested.reason} It was run again alone.`) });
    }
    return this.endOrAimAgain(attempt, judgement, end);
  }

  private async endOrAimAgain(attempt: Attempt, judgement: Judgement, end: Performed["end"]): Promise<void> {
    const { aims, suspected } = attempt;
    const { untested, missed, violations } = judgement;
    const isUnconfirmed = suspected && !violations.some((one) => isError(one) && one.check.name === suspected);
    if (!missed && !isUnconfirmed) return end(judgement);
    if (aims === 1 || this.options.signal.aborted)
      return end(isUnconfirmed ? { ...judgement, untested: unconfirmed(suspected) } : judgement);
    end({
      ...judgement,
      untested: skipped(`${untested?.reason ?? `It did not show ${suspected}.`} It was aimed again.`),
    });
    await this.run({ ...attempt, aims: aims - 1 });
  }
}

const isError = ({ violation }: Judgement["violations"][number]): boolean => violation.level === "error";

const unconfirmed = (check: string): Untested => ({
  verdict: "inconclusive",
  reason: `It showed ${check} in a reused process, and not in fresh ones. Name this fault alone in faults, which gives each trial a fresh process, and raise limits.repeat.`,
});

/** Only a clean trial stands in a reused process: anything else may come of the reuse. */
function doubtOfReuse(
  history: History,
  { violations, untested, missed }: Judgement,
  { baseline, controls }: Subject,
): { reason: string; suspected?: string } | undefined {
  const { once } = controls;
  if (!once) return undefined;
  const usual = violations.length > 0 ? judge(once, baseline, controls).violations : [];
  const unusual = violations.filter(({ check, violation }) =>
    usual.every((one) => one.check !== check || one.violation.cause !== violation.cause),
  );
  const suspected = unusual.find(isError)?.check.name;
  const shown = suspected ?? unusual[0]?.check.name;
  if (shown) return { reason: `It showed ${shown} in a reused process.`, suspected };
  if (untested && !missed) return { reason: untested.reason };
  return readsAlike(history, once, "before")
    ? undefined
    : { reason: "A reused process did not begin as a fresh one does." };
}
