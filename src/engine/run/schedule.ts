// Which trials a plan stands for. The review counts them, and the run works through them.

import { type Ability, type Case, caseOf, casesOf, type Fault } from "../faults/fault.js";
import { FAULTS } from "../faults/list.js";
import { MOST_NEEDS } from "../faults/upstream/fail-each.js";
import { hint } from "../model/mcp.js";
import type { ControlName, Plan, Scenario } from "../model/plan.js";
import { WIDTH } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { placeholdersIn } from "../plan/placeholders.js";
import { isIsolated } from "../plan/plan.js";
import { isOffline } from "../plan/upstream/upstream.js";
import { blindReason, isolationUnproved } from "./blind.js";
import { hasFixedPort } from "./isolation.js";
import type { Untested } from "./verdict.js";

/** How often a trial is made where luck has a part in it. */
export const AIMS = 3;

/** One case of one fault, on one scenario or on none. */
export interface FaultTrial {
  fault: Fault;
  variant?: string;
  scenario?: Scenario;
}

/** The faults that a plan may run. On real data some of them then depend on what the tool says of itself. */
export function faultsOf(plan: Plan): Fault[] {
  if (plan.faults !== "default") return FAULTS.filter(({ name }) => plan.faults.includes(name));
  const isolated = isIsolated(plan);
  return FAULTS.filter(({ byDefault, needs = [] }) => {
    const otherTransport = plan.target.url === undefined && needs.some((need) => need.endsWith("http"));
    const isUnplanned =
      (needs.includes("previous") && !plan.target.previous) || (needs.includes("upstream") && !plan.upstream);
    return !otherTransport && !isUnplanned && byDefault !== "never" && (isolated || byDefault !== "if-isolated");
  });
}

export function faultTrialsOf(plan: Plan): FaultTrial[] {
  const scenariosFor = ({ tool, extra }: Case, fault: Fault): Array<Scenario | undefined> => {
    if (extra) return isIsolated(plan) ? plan.scenarios : [];
    if (tool === "alongside") return plan.scenarios.filter(({ alongside }) => alongside?.length);
    if (tool === "unused") return [undefined];
    if (plan.scenarios.length > 0) return plan.scenarios;
    // A fault that was named and has no call to act on is shown as skipped.
    const alone =
      tool === "used" ||
      (plan.faults !== "default" &&
        casesOf(fault)
          .filter(({ when }) => when?.(plan, undefined) ?? true)
          .every((one) => !one.tool.endsWith("used")));
    return alone ? [undefined] : [];
  };
  return faultsOf(plan).flatMap((fault) =>
    casesOf(fault).flatMap((one) =>
      scenariosFor(one, fault)
        .filter((scenario) => one.when?.(plan, scenario) ?? true)
        .map((scenario) => ({ fault, variant: one.variant, scenario })),
    ),
  );
}

/** Whether a fault is skipped even when it is named, because the plan acts on real data. */
export function isBarred({ needs }: Fault, plan: Plan): boolean {
  return Boolean(needs?.includes("scratch")) && !isIsolated(plan);
}

/** Whether, unless it is named, it runs only on tools that say they are read-only. */
export function isForReadOnlyTools({ byDefault, alwaysWithUpstream }: Fault, plan: Plan): boolean {
  return byDefault === "if-read-only" && !isIsolated(plan) && !(alwaysWithUpstream && plan.upstream);
}

/** The default faults that a plan leaves out because it acts on real data. */
export function withheldFrom(plan: Plan): string[] {
  if (plan.faults !== "default" || isIsolated(plan) || plan.scenarios.length === 0) return [];
  const [run, named] = [plan, { ...plan, faults: faultsOf(plan).map(({ name }) => name) }].map(faultTrialsOf);
  return FAULTS.filter((fault) => !isBarred(fault, plan)).flatMap((fault) => {
    const [some, all] = [run, named].map((trials = []) => trials.filter((one) => one.fault === fault).length);
    return fault.byDefault === "if-isolated" ? fault.name : some === all ? [] : `${fault.name} with calls`;
  });
}

/** For each ability that the target lacks, why. One that only this system lacks comes with its verdict. */
export type Lacks = Partial<Record<Ability, string | Untested>>;

const skipped = (reason: string): Untested => ({ verdict: "skipped", reason });

/** Why a trial does not apply, as far as the one-call control shows; it is then not started. */
export function obstacleTo(
  { fault, variant, scenario }: FaultTrial,
  plan: Plan,
  lacks: Lacks,
  baseline: Baseline,
): Untested | undefined {
  const lack = fault.needs?.map((need) => lacks[need]).find(Boolean);
  if (lack) return typeof lack === "string" ? skipped(lack) : lack;
  if (!scenario) {
    const needsTool = casesOf(fault).some((one) => one.variant === variant && one.tool === "needed");
    return needsTool ? skipped("It needs a call to act on. Add a scenario.") : undefined;
  }
  if (caseOf(fault, variant)?.tool === "alongside" && !isIsolated(plan))
    return skipped(
      "Each order of the calls alongside must start from the same state, which takes {{dir}} or {{trial}}.",
    );
  const readOnly = hint(baseline.tool, "readOnlyHint");
  const isNamed = plan.faults !== "default";
  if (!isNamed && isForReadOnlyTools(fault, plan) && !readOnly)
    return skipped("On real data it runs only when it is named in faults.");
  if (!isNamed && plan.limits.retries === 0 && fault.requires.includes("retried"))
    return skipped("limits.retries is 0, so there is no retry to test.");
  // A call that only the previous version accepts still leaves data behind.
  if (!baseline.works && !fault.startsPrevious)
    return { verdict: "inconclusive", reason: "The control failed, so there is nothing to compare with." };
  if ((fault.state === "written" || fault.state === "stored") && baseline.readsOnly)
    return skipped(
      `${readOnly ? "The tool is read-only" : scenario.expect.fails ? "The call is expected to fail" : "The call only reads"}, so there is no write to act on.`,
    );
  if (fault.needs?.includes("upstream"))
    return obstacleAtApi(scenario, baseline, fault.skip?.(scenario, baseline, variant));
  const blind: Untested = { verdict: "inconclusive", reason: blindReason(scenario, baseline) };
  // A fault of the protocol or the process that the plan names is wanted whatever the call does.
  const isAboutData =
    (fault.state ?? "seen") !== "seen" ||
    fault.byDefault === "if-isolated" ||
    fault.sends({ retries: 0, isolated: true }) > WIDTH;
  if (isolationUnproved(baseline) && (!isNamed || isAboutData)) return blind;
  if (fault.state === "stored" && !baseline.visible) return blind;
  if (fault.state === "stored" && !baseline.durability?.durable)
    return skipped("The state does not outlast a clean restart, so there is nothing stored to lose.");
  const own = fault.skip?.(scenario, baseline, variant);
  return own === undefined ? undefined : skipped(own);
}

function obstacleAtApi({ expect }: Scenario, { api }: Baseline, own: string | undefined): Untested | undefined {
  if (!api) return skipped("The call sends its API no request.");
  if (expect.fails) return skipped("The call is expected to fail, so its reply cannot show how a failure is handled.");
  if (api.needs.length <= MOST_NEEDS) return own === undefined ? undefined : skipped(own);
  return {
    verdict: "inconclusive",
    reason: `The call needs ${api.needs.length} different requests, and the limit is ${MOST_NEEDS}. Give it less to do.`,
  };
}

/** The most trials that one case comes to, before any is aimed again. */
export function mostTrialsOf({ fault, variant, scenario }: FaultTrial, isolated: boolean): number {
  const { mostTrials = 1, tool } = caseOf(fault, variant) ?? {};
  return isolated ? mostTrials * (tool === "alongside" ? (scenario?.alongside?.length ?? 0) : 1) : 1;
}

/** How often a trial is made where its fault misses. On real data an approval covers no second aim. */
export function aimsOf({ timing }: Fault, isolated: boolean): number {
  return timing && isolated ? AIMS : 1;
}

/**
 * Whether, on real data, its trials of a read-only tool overlap while they wait for the API. One in which the target
 * does not start beside another is then made again, alone.
 */
export function mayTakeTurns({ needs }: Fault, plan: Plan): boolean {
  return Boolean(needs?.includes("upstream")) && isOffline(plan) && !isIsolated(plan) && !hasFixedPort(plan.target);
}

/** The controls that these faults need after the first, and those that are `asked` for. */
export function laterControlsFor(
  scenario: Scenario,
  baseline: Baseline,
  faults: readonly Fault[],
  asked: readonly ControlName[],
): Exclude<ControlName, "once">[] {
  const { works, visible, isolated, tokens, samples } = baseline;
  if (!works || isolationUnproved(baseline)) return [];
  const readOnly = hint(baseline.tool, "readOnlyHint");
  const modelled = scenario.expect.model !== undefined || asked.includes("series") || asked.includes("reversed");
  const series = visible && (modelled || faults.some(({ several, state }) => several || (isolated && state)));
  const movesNumbers = [...(samples?.once.amounts.keys() ?? [])].some(
    ({ kind }) => kind === "number" || kind === "decrease",
  );
  const varied = isolated && series && baseline.numbers.length > 0 && movesNumbers;
  const callsDiffer = placeholdersIn(scenario.call).some(({ name }) => /^(n$|setup\.n\.)/.test(name));
  const needed = {
    // For a read-only tool it tests that claim. For another, it tells an effect from chance and tests the isolation.
    twice: readOnly ? visible || baseline.touchesDir || faults.length > 0 : series || (visible && faults.length > 0),
    series,
    reversed: series && (tokens.length === 0 || callsDiffer || varied),
    varied,
  };
  return (["twice", "series", "reversed", "varied"] as const).filter(
    (name) => needed[name] || (asked.includes(name) && (isolated || name !== "varied")),
  );
}
