import { named } from "../base/quote.js";
import { failsRun } from "../model/finding.js";
import type { Plan } from "../model/plan.js";
import type { NotTested, RunVerdict, TestVerdict } from "../model/summary.js";
import { observerOf } from "../plan/plan.js";
import { titleOf } from "../plan/title.js";
import type { Workspace } from "../project/workspace.js";
import { RunContext } from "../trial/run-context.js";
import { readAccepted } from "./accepted.js";
import { summarizeTool } from "./claims.js";
import type { Job } from "./planned.js";
import { withheldFrom } from "./schedule.js";
import { TrialScheduler, type TrialSchedulerOptions } from "./scheduler.js";
import { Tally } from "./tally.js";
import type { RunWriter } from "./writer.js";

export interface PlanJobOptions extends Pick<TrialSchedulerOptions, "wanted" | "adapt" | "controls"> {
  /** Whether the run has seen what it came for, and need start no more trials. */
  enough?(tally: Tally): boolean;
  /** The verdict, where it is not the usual `pass`, `fail` or `inconclusive`. */
  conclude?(tally: Tally, writer: RunWriter): RunVerdict;
}

/** The job of running a plan's trials and storing what they show. */
export function planJob(plan: Plan, workspace: Workspace, options: PlanJobOptions = {}): Job {
  const context = new RunContext(plan, workspace);
  const accepted = readAccepted(workspace.root, plan.accepted);
  return {
    redactor: context.redactor,
    hashesOnly: plan.evidence === "hashes",
    async execute(writer) {
      const tally: Tally = new Tally(
        () => named(scheduler.serverInfo?.server.name ?? context.redactor.text(titleOf(plan.target))),
        accepted,
      );
      const saved = new Map<string, string>();
      const saveFindings = (): void => {
        for (const finding of tally.findings) {
          const body = { ...finding, expected: writer.text(finding.expected), observed: writer.text(finding.observed) };
          if (saved.get(body.id) !== JSON.stringify(body)) writer.finding(body.id, body);
          saved.set(body.id, JSON.stringify(body));
        }
      };
      const scheduler: TrialScheduler = new TrialScheduler({
        ...options,
        context,
        scratch: writer.scratch,
        signal: writer.signal,
        enough: () => options.enough?.(tally) ?? false,
        expect: (total) => Object.assign(writer.summary, { total }),
        report(label) {
          const trial = writer.trial(label);
          return {
            sink: (event, json) => trial.event(event.at, event.kind, json),
            end(judgement) {
              const verdict = tally.add(trial.id, label, judgement);
              trial.end(
                verdict,
                verdict === "fail"
                  ? [...new Set(judgement.violations.map(({ check }) => check.name))].join(", ")
                  : judgement.reason,
              );
              saveFindings();
            },
          };
        },
      });
      await scheduler.run();
      summarize(scheduler, context, tally, writer);
      return options.conclude?.(tally, writer) ?? verdictOf(tally, writer.signal.aborted);
    },
  };
}

function verdictOf(tally: Tally, stopped: boolean): TestVerdict {
  const outcomes = [...tally.outcomes.values()];
  if (tally.findings.some(failsRun)) return "fail";
  const tested = outcomes.some(({ rounds }) => rounds.size > 0);
  return stopped || !tested || outcomes.some(({ verdicts }) => verdicts.inconclusive > 0) ? "inconclusive" : "pass";
}

function summarize(
  { serverInfo, subjects, halted }: TrialScheduler,
  { plan, dialect }: RunContext,
  tally: Tally,
  writer: RunWriter,
): void {
  const notTested = [...notTestedIn(tally)].map((entry) => ({ ...entry, reason: writer.text(entry.reason) }));
  const withheld = withheldFrom(plan);
  if (withheld.length > 0)
    notTested.push({
      what: withheld.join(", "),
      verdict: "skipped",
      reason: "On real data they run only when named in faults.",
    });
  const unobserved = plan.scenarios.filter((scenario) => !observerOf(plan, scenario)).map(({ name }) => named(name));
  if (unobserved.length > 0) {
    notTested.push({
      what: `the state after ${unobserved.join(", ")}`,
      verdict: "skipped",
      reason: "Nothing reads it. Add an observe, or point the target's data at {{dir}}.",
    });
  }
  const firstDoubt = [...tally.outcomes.values()].find(({ doubt }) => doubt?.verdict === "inconclusive")?.doubt?.reason;
  const faults = [...tally.outcomes.values()].filter(({ label }) => label.fault);
  const allSkipped = faults.length > 0 && faults.every(({ rounds }) => rounds.size === 0);
  const reason =
    halted ??
    firstDoubt ??
    (allSkipped ? "No fault was tested: each was skipped, and only the controls ran." : undefined);
  Object.assign(writer.summary, { reason: reason && writer.text(reason), notTested, gone: tally.gone() });
  if (!serverInfo) return;
  const { name, version } = serverInfo.server;
  Object.assign(writer.summary, {
    server: name && named(`${name} ${version ?? ""}`.trim()),
    protocol: serverInfo.protocol,
    transport: dialect.transport ?? "stdio",
  });

  const tools = serverInfo.tools.map((tool) => {
    const tests = subjects.flatMap(({ scenario, baseline }) =>
      scenario?.call.tool === tool.name
        ? { scenario: scenario.name, baseline, observed: observerOf(plan, scenario) !== undefined }
        : [],
    );
    return { called: tests.length > 0, summary: summarizeTool(tool, tests, tally) };
  });
  const uncalled = tools.filter(({ called }) => !called).length;
  if (uncalled > 0)
    notTested.push({
      what: `${uncalled} of ${tools.length} tools`,
      verdict: "skipped",
      reason: "No scenario calls them.",
    });
  writer.summary.tools = tools.filter(({ called }) => called).map(({ summary }) => summary);
  writer.attach(
    "tools",
    tools.map(({ summary }) => summary),
  );
  if (plan.evidence === "full")
    writer.attach("contract", {
      server: serverInfo.server,
      instructions: serverInfo.instructions,
      tools: serverInfo.tools,
    });
}

/** The faults that tested nothing, grouped by scenario and reason; the inconclusive first. */
function notTestedIn(tally: Tally): NotTested[] {
  const groups = new Map<
    string,
    { names: string[]; scenario?: string; verdict: NotTested["verdict"]; reason: string }
  >();
  for (const { label, doubt } of tally.outcomes.values()) {
    if (!doubt) continue;
    const key = JSON.stringify([label.scenario, doubt]);
    const group = groups.get(key) ?? {
      names: [],
      scenario: label.scenario,
      verdict: doubt.verdict === "skipped" ? "skipped" : "inconclusive",
      reason: doubt.reason,
    };
    group.names.push(label.fault ?? `the control '${label.control}'`);
    groups.set(key, group);
  }
  return [...groups.values()]
    .map(({ names, scenario, ...rest }) => ({
      what: `${names.join(", ")}${scenario ? ` on ${named(scenario)}` : ""}`,
      ...rest,
    }))
    .sort((a, b) => a.verdict.localeCompare(b.verdict));
}
