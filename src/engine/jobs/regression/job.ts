import { choices } from "../../base/choices.js";
import { count, quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { CHECKS } from "../../checks/list.js";
import { caseOf } from "../../faults/fault.js";
import { faultNamed } from "../../faults/list.js";
import { raceOf } from "../../faults/race.js";
import { type Finding, failsRun, isSameFailure, UNCLEAR } from "../../model/finding.js";
import { type Plan, WIDTH } from "../../model/plan.js";
import { leavesNoPoint } from "../../oracle/points.js";
import type { Workspace } from "../../project/workspace.js";
import type { Subject } from "../../run/control-runner.js";
import { planJob } from "../../run/plan-job.js";
import type { Job } from "../../run/planned.js";
import type { Tally } from "../../run/tally.js";
import { runVerdict, wasTested } from "../../run/verdict.js";
import type { RunWriter } from "../../run/writer.js";
import { againstBaseline } from "./baseline.js";
import type { Regression } from "./format.js";
import { PlainCall } from "./plain-call.js";

export interface RegressionOptions {
  /** Go on after the failure has shown, to learn its rate. */
  everyRound?: boolean;
  /** Other findings that do not count as failing in another way. */
  known?: readonly Finding[];
}

export function regressionJob(
  regression: Regression,
  plan: Plan,
  workspace: Workspace,
  file: string | undefined,
  { everyRound, known = [] }: RegressionOptions = {},
): Job {
  const { baseline, width } = regression;
  const names = CHECKS.map(({ name }) => name);
  if (!names.includes(regression.check))
    throw new UserError(
      `The regression names no known check: ${quote(regression.check)}. ${choices(regression.check, names)}`,
    );
  const reproduced = (tally: Tally): Finding | undefined =>
    tally.findings.find((finding) => isSameFailure(regression, finding));
  const { expect, observe } = plan.scenarios[0] ?? {};
  const asksMore = observe || expect?.replyContains || expect?.stateContains || expect?.stateLacks || expect?.invariant;
  const plain = regression.cause === "succeeds" && !asksMore ? new PlainCall() : undefined;
  const alwaysFailed = baseline !== undefined && baseline.failed === baseline.of;
  const isExact = regression.fault === "kill" && regression.point !== undefined && alwaysFailed && !everyRound;
  let isSettled = false;
  const rounds = (): number => (isSettled ? 1 : plan.limits.repeat);
  const job = planJob(plan, workspace, {
    watch: (label, event) => plain?.watch(label, event),
    controls: regression.control ? [regression.control] : [],
    repeatsControl: regression.fault === undefined,
    models: regression.kept?.models,
    adapt: (fault) => (width && fault.name === "race" ? raceOf(width) : fault),
    // A fix may only move the window, so the first round tries the fault's other points too.
    wanted: ({ fault, variant }, round) =>
      round === 1 ||
      variant === regression.variant ||
      (regression.variant === undefined && !caseOf(fault, variant)?.extra),
    enough: (tally) => !everyRound && reproduced(tally) !== undefined,
    isSettled: isExact
      ? (tally, subjects) => {
          isSettled = killedAtEachStep(tally, subjects);
          return isSettled;
        }
      : undefined,
    conclude(tally, writer) {
      const found = reproduced(tally);
      const inconclusiveReason = found ? undefined : (whyNoProof(regression, tally, known, writer) ?? plain?.whyNoFix);
      const clean = `The control passed${regression.fault ? `, ${regression.fault} landed,` : ""} and ${regression.check} did not show in ${count(rounds(), "round")}${isSettled ? ", which tried each step of the call" : ""}.${plain?.caveat ?? ""}`;
      writer.summarize({
        reason: found ? undefined : writer.text(inconclusiveReason ?? clean),
        notTested: [],
        tools: [],
      });
      return found ? "reproduced" : inconclusiveReason ? "inconclusive" : "not-reproduced";
    },
  });
  const execute: Job["execute"] = (writer) => {
    writer.summary.file = file;
    return job.execute(writer);
  };
  // Where the fault is exact and the failure always showed, a clean round is no matter of luck.
  const byChance = (): boolean => !alwaysFailed || (faultNamed(regression.fault)?.timing === true && !regression.point);
  return againstBaseline({ ...job, execute }, baseline, workspace, () => (byChance() ? rounds() : undefined));
}

/** Whether the call always takes the same steps, and was killed at every one. A further round would do the same again. */
function killedAtEachStep({ outcomes }: Tally, subjects: readonly Subject[]): boolean {
  const isDone = subjects.every(({ baseline, killedAt }) => leavesNoPoint(killedAt, baseline.points));
  return isDone && outcomes.where(({ fault }) => fault !== undefined).every(({ covered }) => covered);
}

/** Why the failure's absence is no proof of a fix. */
function whyNoProof(
  { check, cause, fault, control = "once", variant, kept }: Regression,
  { findings, outcomes }: Tally,
  known: readonly Finding[],
  { signal, summary }: RunWriter,
): string | undefined {
  const other = findings.find((finding) => failsRun(finding) && !known.some((one) => isSameFailure(one, finding)));
  if (other) return `It fails in another way, which is no fix: ${other.check} (${other.id}). ${other.observed}`;
  if (signal.aborted) return "The run was stopped before all its rounds.";
  if (kept?.durable && summary.states?.[0]?.durable === false)
    return "The state no longer outlasts a restart, which is no fix.";
  const acknowledged = summary.states?.[0]?.acknowledged ?? WIDTH;
  // The fix for what the series itself drops may well be to refuse it.
  if (fault && kept?.models.length && acknowledged < (kept.acknowledged ?? WIDTH))
    return `In series only ${count(acknowledged, "call")} of ${WIDTH} now succeed, which is no fix.`;
  const forgetful =
    check === "lost-write" && cause === "restart" && findings.find((one) => one.cause === `restart${UNCLEAR}`);
  if (forgetful) return `A restart still forgets some of it: ${forgetful.observed}`;
  const run = runVerdict({ outcomes, findings: [], partial: true });
  if (run.verdict !== "pass") return run.reason ?? "Nothing was tested.";
  // A fix may leave no step at which a call could be held.
  const named = faultNamed(fault);
  const needed = named && caseOf(named, variant)?.extra ? undefined : variant;
  const own = outcomes.where(
    (label) =>
      (fault ? label.fault === fault : label.control === control) && (needed ?? label.variant) === label.variant,
  );
  if (wasTested(own)) return undefined;
  return `${fault ?? "The control"} was not tested. ${own.find(({ untested }) => untested)?.untested?.reason ?? ""}`.trim();
}
