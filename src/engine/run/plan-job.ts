import { sha256 } from "../base/json.js";
import { named } from "../base/quote.js";
import type { Plan } from "../model/plan.js";
import type { RunVerdict } from "../model/summary.js";
import { titleOf } from "../plan/title.js";
import type { Workspace } from "../project/workspace.js";
import { RunContext } from "../trial/run-context.js";
import { readAccepted } from "./accepted.js";
import { summarizeTool } from "./claims.js";
import type { ControlRunner } from "./control-runner.js";
import type { Job } from "./planned.js";
import { TrialScheduler, type TrialSchedulerOptions } from "./scheduler.js";
import { notTestedIn, statesOf } from "./summary.js";
import { Tally } from "./tally.js";
import { runVerdict } from "./verdict.js";
import type { RunWriter } from "./writer.js";

export interface PlanJobOptions extends Pick<TrialSchedulerOptions, "wanted" | "adapt" | "controls" | "models"> {
  /** It is one shard of the plan. */
  partial?: boolean;
  /** Whether the run has seen what it came for, and need start no more trials. */
  enough?(tally: Tally): boolean;
  /** The verdict, where it is not the usual `pass`, `fail` or `inconclusive`. */
  conclude?(tally: Tally, writer: RunWriter): RunVerdict;
}

const SURVEY = "A survey: it called no tool, so this says nothing about the server's data.";

/** Our advice quotes the target only where it names parts to ignore. */
const withoutNames = (fix: string): string => fix.replace(/(?<="ignore": )\[.*?"\]/g, "[…]");

/** The job of running a plan's trials and storing what they show. */
export function planJob(plan: Plan, workspace: Workspace, options: PlanJobOptions = {}): Job {
  const context = new RunContext(plan, workspace);
  const accepted = readAccepted(workspace.root, plan.accepted);
  const hashesOnly = plan.evidence === "hashes";
  const shown = (part: string): string => (hashesOnly ? `[sha256 ${sha256(part).slice(0, 12)}]` : named(part));
  return {
    redactor: context.redactor,
    hashesOnly,
    async execute(writer) {
      const target = (): string =>
        named(scheduler.controls.serverInfo?.server.name ?? context.redactor.text(titleOf(plan.target)));
      const tally = new Tally(target, accepted, shown);
      const saved = new Map<string, string>();
      const saveFindings = (): void => {
        for (const finding of tally.findings) {
          const [expected, observed] = [writer.text(finding.expected), writer.text(finding.observed)];
          const body = {
            ...finding,
            expected,
            observed,
            point: finding.point && writer.text(finding.point),
            fix: hashesOnly ? withoutNames(finding.fix) : finding.fix,
          };
          if (saved.get(body.id) !== JSON.stringify(body)) writer.finding(body.id, body);
          saved.set(body.id, JSON.stringify(body));
        }
      };
      // A trial's row says only that it failed. Whether it also had its coverage matters to a later `compare`.
      const untested: Record<string, true> = {};
      const scheduler: TrialScheduler = new TrialScheduler({
        ...options,
        context,
        scratch: writer.scratch,
        signal: writer.signal,
        enough: () => options.enough?.(tally) ?? false,
        expect: (total) => writer.summarize({ total }),
        report(label) {
          const trial = writer.trial(label);
          return {
            sink: (event, json) => trial.event(event.at, event.kind, json, event),
            end(judgement) {
              const result = tally.add(trial.id, label, judgement);
              const checks = [...new Set(judgement.violations.map(({ check }) => check.name))].join(", ");
              trial.end(result.verdict, result.verdict === "fail" ? checks : result.untested?.reason);
              if (result.verdict === "fail" && result.untested) untested[trial.id] = true;
              saveFindings();
            },
          };
        },
      });
      await scheduler.run();

      const { outcomes, findings } = tally;
      const { verdict, ...judged } = runVerdict({
        outcomes,
        findings,
        stopped: writer.signal.aborted,
        partial: options.partial,
      });
      const reason = scheduler.controls.halted ?? judged.reason ?? (plan.scenarios.length === 0 ? SURVEY : undefined);
      const states = statesOf(scheduler.controls.subjects, shown);
      writer.attach("untested", untested);
      writer.summarize({
        reason: reason && writer.text(reason),
        notTested: notTestedIn(outcomes, plan).map((entry) => ({ ...entry, reason: writer.text(entry.reason) })),
        states,
        gone: tally.gone(states),
      });
      describeServer(scheduler.controls, context, tally, writer);
      return options.conclude?.(tally, writer) ?? verdict;
    },
  };
}

function describeServer(
  { serverInfo, subjects }: ControlRunner,
  { plan, dialect }: RunContext,
  tally: Tally,
  writer: RunWriter,
): void {
  if (!serverInfo) return;
  const { server, protocol, instructions } = serverInfo;
  const tools = serverInfo.tools.map((tool) => {
    const tests = subjects.flatMap(({ scenario, baseline }) =>
      scenario?.call.tool === tool.name ? { scenario: scenario.name, baseline } : [],
    );
    return { called: tests.length > 0, summary: summarizeTool(tool, tests, tally) };
  });
  const uncalled = tools.filter(({ called }) => !called).length;
  if (uncalled > 0)
    writer.summary.notTested?.push({
      what: `${uncalled} of ${tools.length} tools`,
      verdict: "skipped",
      reason: "No scenario calls them.",
    });
  writer.summarize({
    server: server.name ? named(`${server.name} ${server.version ?? ""}`.trim()) : undefined,
    protocol,
    transport: dialect.transport ?? "stdio",
    tools: tools.filter(({ called }) => called).map(({ summary }) => summary),
  });
  writer.attach(
    "tools",
    tools.map(({ summary }) => summary),
  );
  if (plan.evidence === "full") writer.attach("contract", { server, instructions, tools: serverInfo.tools });
}
