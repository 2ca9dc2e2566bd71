// One run of a plan's trials, which may come in several batches: their findings, and what the run says of itself.

import type { TrialLabel } from "../../../store/trials.js";
import { sha256 } from "../base/json.js";
import { named } from "../base/quote.js";
import type { Event } from "../model/history.js";
import type { ServerInfo } from "../model/mcp.js";
import type { Plan } from "../model/plan.js";
import type { TargetCode } from "../model/provenance.js";
import type { TestVerdict } from "../model/summary.js";
import { isLauncherName, titleOf } from "../plan/title.js";
import type { RunContext } from "../trial/run-context.js";
import { type Accepted, readAccepted } from "./accepted.js";
import { summarizeTool } from "./claims.js";
import type { ControlRunner, Subject } from "./control-runner.js";
import type { Judgement } from "./judge.js";
import { messageMutant, writeMutant } from "./negative-controls.js";
import { TrialScheduler, type TrialSchedulerOptions } from "./scheduler.js";
import { notTestedIn, statesOf } from "./summary.js";
import { Tally } from "./tally.js";
import { hashTargetCode } from "./target-code.js";
import { runVerdict } from "./verdict.js";
import type { RunWriter } from "./writer.js";

export interface Batch
  extends Partial<
    Pick<
      TrialSchedulerOptions,
      | "wanted"
      | "urgency"
      | "adapt"
      | "controls"
      | "models"
      | "enough"
      | "isSettled"
      | "repeatsControl"
      | "scenarios"
      | "network"
      | "signal"
    >
  > {
  /** Has the last word on a trial's judgement. */
  revise?(label: TrialLabel, judgement: Judgement): Judgement;
  watch?(label: TrialLabel, event: Event): void;
}

interface Conclusion {
  /** The run is one shard of its plan. */
  partial?: boolean;
  /** Whether to say how many tools no scenario calls. Default: yes. */
  countsUncalled?: boolean;
}

const SURVEY = "A survey: it called no tool, so this says nothing about the server's data.";

/** Our advice quotes the target only where it names parts to ignore. */
const withoutNames = (fix: string): string => fix.replace(/(?<="ignore": )\[.*?"\]/g, "[…]");

export class PlanRun {
  readonly tally: Tally;
  private readonly batches = new Map<ControlRunner, number>();
  private readonly saved = new Map<string, string>();
  /** A trial's row says only that it failed. Whether it also had its coverage matters to a later `compare`. */
  private readonly untested: Record<string, true> = {};
  /** By scenario: the trial of its first control. */
  private readonly firstControls = new Map<string | undefined, string>();
  private hashing: Promise<void> | undefined;
  private code: (() => TargetCode) | undefined;

  constructor(
    readonly context: RunContext,
    private readonly writer: RunWriter,
    accepted: readonly Accepted[] = readAccepted(context.place.root, context.plan.accepted),
  ) {
    const target = (): string =>
      named(this.serverInfo?.server.name ?? context.redactor.text(titleOf(context.plan.target)));
    this.tally = new Tally(target, accepted, (part) => this.shown(part));
  }

  get serverInfo(): ServerInfo | undefined {
    return [...this.batches.keys()].find(({ serverInfo }) => serverInfo)?.serverInfo;
  }

  async runTrials({ revise, watch, ...batch }: Batch): Promise<void> {
    const { context, writer, tally } = this;
    const scheduler: TrialScheduler = new TrialScheduler({
      ...batch,
      context,
      scratch: writer.scratch,
      signal: batch.signal ?? writer.signal,
      expect: (total) => {
        this.batches.set(scheduler.controls, total);
        writer.summarize({ total: [...this.batches.values()].reduce((sum, one) => sum + one, 0) });
      },
      report: (label) => {
        const trial = writer.trial(label);
        if (label.control === "once" && !label.round) this.firstControls.set(label.scenario, trial.id);
        return {
          sink: (event, json) => {
            watch?.(label, event);
            trial.event(event.at, event.kind, json, event);
          },
          end: (judged) => {
            const judgement = revise?.(label, judged) ?? judged;
            const result = tally.add(trial.id, label, judgement);
            const checks = [...new Set(judgement.violations.map(({ check }) => check.name))].join(", ");
            trial.end(result.verdict, result.verdict === "fail" ? checks : result.untested?.reason);
            if (result.verdict === "fail" && result.untested) this.untested[trial.id] = true;
            this.saveFindings();
          },
        };
      },
    });
    this.batches.set(scheduler.controls, 0);
    this.hashing ??= this.hashCode();
    await scheduler.run().finally(() => this.hashing);
  }

  /** Writes the summary. `plan` has the scenarios of all batches. */
  conclude(plan: Plan, { partial, countsUncalled = true }: Conclusion): TestVerdict {
    const { writer, tally } = this;
    const { outcomes, findings } = tally;
    const { verdict, ...judged } = runVerdict({ outcomes, findings, stopped: writer.signal.aborted, partial });
    const runners = [...this.batches.keys()];
    const subjects = runners.flatMap((runner) => runner.subjects);
    const reason =
      runners.find(({ halted }) => halted)?.halted ??
      judged.reason ??
      (plan.scenarios.length === 0 ? SURVEY : undefined);
    const states = statesOf(subjects, (part) => this.shown(part));
    writer.attach("untested", this.untested);
    writer.summarize({
      reason: reason && writer.text(reason),
      notTested: notTestedIn(outcomes, plan).map((entry) => ({ ...entry, reason: writer.text(entry.reason) })),
      states,
      gone: tally.gone(states),
    });
    this.describeServer(subjects, countsUncalled);
    this.noteProvenance(plan, subjects);
    return verdict;
  }

  private async hashCode(): Promise<void> {
    const { context, writer } = this;
    if (writer.provenance) this.code = await hashTargetCode(context.command(context.outsideTrials));
  }

  private noteProvenance({ scenarios, seed, limits }: Plan, subjects: readonly Subject[]): void {
    const { provenance } = this.writer;
    if (!provenance) return;
    const { name, version } = this.serverInfo?.server ?? {};
    Object.assign(provenance.notes, {
      code: this.code?.() ?? { unknown: "It was not started." },
      server: this.serverInfo && { name: name && named(name), version: version && named(version) },
      limits: { seed, retries: limits.retries },
    });
    // A check drops the scenarios that it guessed wrong.
    const kept = subjects.filter(({ scenario }) => scenarios.some((one) => one.name === scenario?.name));
    for (const mutant of [subjects.map(messageMutant).find(Boolean), ...kept.map(writeMutant)])
      if (mutant) provenance.runNegativeControl(mutant, this.firstControls.get(mutant.original.label.scenario) ?? "");
  }

  /** Makes the name of a part fit to be stored. */
  private shown(part: string): string {
    return this.context.plan.evidence === "hashes" ? `[sha256 ${sha256(part).slice(0, 12)}]` : named(part);
  }

  private saveFindings(): void {
    const { writer, saved } = this;
    for (const finding of this.tally.findings) {
      const body = {
        ...finding,
        expected: writer.text(finding.expected),
        observed: writer.text(finding.observed),
        point: finding.point && writer.text(finding.point),
        fix: this.context.plan.evidence === "hashes" ? withoutNames(finding.fix) : finding.fix,
      };
      if (saved.get(body.id) !== JSON.stringify(body)) writer.finding(body.id, body);
      saved.set(body.id, JSON.stringify(body));
    }
  }

  private describeServer(subjects: readonly Subject[], countsUncalled: boolean): void {
    const { serverInfo, writer } = this;
    const { plan, dialect } = this.context;
    if (!serverInfo) return;
    const { server, protocol, instructions } = serverInfo;
    const tools = serverInfo.tools.map((tool) => {
      const tests = subjects.flatMap(({ scenario, baseline }) =>
        scenario && (baseline.tool?.name ?? scenario.call.tool) === tool.name
          ? { scenario: scenario.name, baseline }
          : [],
      );
      return { called: tests.length > 0, summary: summarizeTool(tool, tests, this.tally) };
    });
    const uncalled = tools.filter(({ called }) => !called).length;
    if (uncalled > 0 && countsUncalled)
      writer.summary.notTested?.push({
        what: `${uncalled} of ${tools.length} tools`,
        verdict: "skipped",
        reason: "No scenario calls them.",
      });
    if (server.name && isLauncherName(titleOf(plan.target))) writer.summarize({ target: named(server.name) });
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
}
