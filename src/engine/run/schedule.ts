// Which trials a plan stands for. The review counts them, and the run works through them.

import { named } from "../base/quote.js";
import { type Ability, type Case, casesOf, type Fault } from "../faults/fault.js";
import { FAULTS } from "../faults/list.js";
import { hint } from "../model/mcp.js";
import type { Plan, Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { isIsolated } from "../plan/plan.js";

/** One case of one fault, on one scenario or on none. */
export interface FaultTrial {
  fault: Fault;
  variant?: string;
  scenario?: Scenario;
}

/** The faults that a plan may run. On real data some of them then depend on what the tool says of itself. */
export function faultsOf(plan: Plan): Fault[] {
  if (plan.faults !== "default") return FAULTS.filter(({ name }) => plan.faults.includes(name));
  const isolated = isIsolated(plan.target);
  return FAULTS.filter(({ byDefault, needs = [] }) => {
    const otherTransport = plan.target.url === undefined && needs.some((need) => need.endsWith("http"));
    return !otherTransport && byDefault !== "never" && (isolated || byDefault !== "if-isolated");
  });
}

export function faultTrialsOf(plan: Plan): FaultTrial[] {
  const scenariosFor = ({ tool }: Case, fault: Fault): Array<Scenario | undefined> => {
    if (tool === "unused") return [undefined];
    if (plan.scenarios.length > 0) return plan.scenarios;
    // A fault that was named and has no call to act on is shown as skipped.
    const alone =
      tool === "used" || (plan.faults !== "default" && casesOf(fault).every((one) => one.tool === "needed"));
    return alone ? [undefined] : [];
  };
  return faultsOf(plan).flatMap((fault) =>
    casesOf(fault).flatMap((one) =>
      scenariosFor(one, fault).map((scenario) => ({ fault, variant: one.variant, scenario })),
    ),
  );
}

/** The default faults that a plan leaves out because it acts on real data. */
export function withheldFrom(plan: Plan): string[] {
  if (plan.faults !== "default" || isIsolated(plan.target) || plan.scenarios.length === 0) return [];
  return FAULTS.filter(({ byDefault }) => byDefault === "if-isolated").map(({ name }) => name);
}

/** For each ability that the target lacks, why. */
export type Lacks = Partial<Record<Ability, string>>;

export interface Obstacle {
  verdict: "skipped" | "inconclusive";
  reason: string;
}

const skipped = (reason: string): Obstacle => ({ verdict: "skipped", reason });

/** Why a trial does not apply, as far as the one-call control shows; it is then not started. */
export function obstacleTo(
  { fault, variant, scenario }: FaultTrial,
  plan: Plan,
  lacks: Lacks,
  baseline: Baseline,
): Obstacle | undefined {
  const lack = fault.needs?.map((need) => lacks[need]).find(Boolean);
  if (lack) return skipped(lack);
  if (!scenario) {
    const needsTool = casesOf(fault).some((one) => one.variant === variant && one.tool === "needed");
    return needsTool ? skipped("It needs a call to act on. Add a scenario.") : undefined;
  }
  const readOnly = hint(baseline.tool, "readOnlyHint");
  if (plan.faults === "default" && fault.byDefault === "if-read-only" && !readOnly && !isIsolated(plan.target)) {
    return skipped("On real data it runs only when it is named in faults.");
  }
  if (!baseline.works)
    return { verdict: "inconclusive", reason: "The control failed, so there is nothing to compare with." };
  if ((fault.state === "written" || fault.state === "stored") && readOnly)
    return skipped("The tool is read-only, so there is no write to act on.");
  const own = fault.skip?.(scenario, baseline);
  if (own) return skipped(own);
  if (fault.state !== "stored") return undefined;
  if (baseline.by === "nothing") return { verdict: "inconclusive", reason: blindReason(scenario) };
  return baseline.durable
    ? undefined
    : skipped("The state does not outlast a clean restart, so there is nothing stored to lose.");
}

export function blindReason({ call, observe }: Scenario): string {
  const tool = named(call.tool);
  if (observe)
    return `The observer shows no change after ${tool}. Give an "observe" that shows its effect, and put {{token}} in the call.`;
  return `Nothing shows what ${tool} changes. Add an "observe", such as {"tool": "<a tool that reads it back>"}, or {"files": "<its file>"}.`;
}
