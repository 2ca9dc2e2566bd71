import { newId } from "../../../../store/ids.js";
import { canonical, sha256 } from "../../base/json.js";
import { count } from "../../base/quote.js";
import { missChance, rateOf, rateText } from "../../base/statistics.js";
import { inParallel } from "../../base/wait.js";
import { COMMAND_CHECK, type Finding } from "../../model/finding.js";
import { changedFiles, sourceOf } from "../../project/source.js";
import type { Workspace } from "../../project/workspace.js";
import { fingerprintOf } from "../../run/accepted.js";
import type { Job } from "../../run/planned.js";
import type { RunWriter } from "../../run/writer.js";
import { againstBaseline, missText } from "../regression/baseline.js";
import { type Judged, judgeCommand, type Shown } from "./judge.js";
import { environmentText, KEPT_ENVIRONMENT } from "./kept-environment.js";
import { type CommandFinding, trialsToCover, usesNumber } from "./numbers.js";
import { exactnessText, failureText } from "./review.js";
import { CommandRunner, type CommandTrial } from "./runner.js";
import type { CommandRegression, CommandSpec } from "./schema.js";
import { commandTitle } from "./spec.js";

const MOST_LISTED = 20;
/** A regression gives up after this many inconclusive trials: it can no longer pass. */
const MOST_INCONCLUSIVE = 3;
/** A clean sample that a bug would get through more often than this is no evidence of a fix. */
const WEAKEST = 0.05;
const UNPROVEN =
  "Nothing proves that the check ran, only that the command exited with 0. Name --test (failure.test) or --marker (marker).";
const OUTPUT_CUT =
  "The output passed --max-total-output-bytes (maxTotalOutputBytes). Every trial was judged on its own, but that of the later ones is not stored.";

/** Runs a command's trials and adds them up as they come. */
class Series {
  readonly counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  /** Why the first inconclusive trial was. */
  inconclusiveReason: string | undefined;
  private readonly failures: CommandTrial[] = [];
  private readonly findingId = newId("f");
  private permanent = false;

  constructor(
    private readonly runner: CommandRunner,
    private readonly writer: RunWriter,
    private readonly known: Pick<CommandRegression, "signatures" | "numbers"> = {},
  ) {}

  get bySignature(): boolean {
    return this.failures.some(({ signatures }) => signatures);
  }

  async run(enough: () => boolean = () => false): Promise<void> {
    const { runner, writer } = this;
    const { spec, redactor } = runner;
    writer.summary.total = spec.times;
    const { signatures, numbers = Array.from({ length: spec.times }, (_, index) => index + 1) } = this.known;
    const judge = (shown: Shown): Judged => judgeCommand(shown, spec, redactor, signatures);
    const [failed, others] = [new Set<number>(), new Set<number>()];
    // One pass at a time, so that no two trials that run at once share a number.
    for (let done = 0; done < spec.times; done += numbers.length) {
      const pass = numbers.slice(0, spec.times - done).map((n, index) => ({ n, round: done + index + 1 }));
      await inParallel(pass, spec.concurrency, async ({ n, round }) => {
        if (writer.signal.aborted || this.permanent || enough()) return;
        const trial = await runner.trial(writer, { round }, judge, n);
        if (trial.verdict !== "inconclusive") (trial.verdict === "fail" ? failed : others).add(n);
        this.add(trial);
      });
    }
    const [first] = this.failures;
    if (!first || !usesNumber(spec)) return;
    const order = [failed, others].flatMap((some) => [...some].sort((a, b) => a - b));
    const finding: CommandFinding = { ...this.finding(first), numbers: [...new Set(order)] };
    writer.finding(this.findingId, finding);
  }

  private add(trial: CommandTrial): void {
    const { counts, failures, writer } = this;
    counts[trial.verdict]++;
    this.permanent ||= trial.permanent ?? false;
    if (trial.verdict === "inconclusive") this.inconclusiveReason ??= trial.reason;
    if (trial.verdict === "fail") failures.push(trial);
    const [first] = failures;
    if (first && trial.verdict !== "inconclusive") writer.finding(this.findingId, this.finding(first));
  }

  private finding(first: CommandTrial): Finding {
    const { spec } = this.runner;
    const { fail, pass } = this.counts;
    const cause = sha256(canonical({ ...spec.failure, report: undefined })).slice(0, 8);
    const signatures = [...new Set(this.failures.flatMap((trial) => trial.signatures ?? []))];
    return {
      id: this.findingId,
      check: COMMAND_CHECK,
      level: "error",
      summary: `The failure shows: ${failureText(spec.failure)}.`,
      expected: spec.failure.test ? "The test passes, and the command exits with 0." : "The command exits with 0.",
      observed: first.reason ?? "",
      basis: "The plan: command.failure.",
      fix: "Compare a healthy trial with a failing one, minimize the input, or bisect the history.",
      fingerprint: fingerprintOf(COMMAND_CHECK, commandTitle(spec), undefined, cause),
      cause,
      signatures: signatures.length > 0 ? signatures.slice(0, MOST_LISTED) : undefined,
      trials: this.failures.slice(0, MOST_LISTED).map(({ id }) => id),
      trialCount: fail,
      faults: [],
      rounds: { seen: fail, of: fail + pass },
      proof: { trial: first.id, events: first.proof },
    };
  }
}

/** A baseline: every trial runs, and the result is a rate. */
export function repeatJob(spec: CommandSpec, workspace: Workspace): Job {
  const runner = new CommandRunner(spec, workspace);
  return {
    redactor: runner.redactor,
    hashesOnly: false,
    async execute(writer) {
      const source =
        (await sourceOf(workspace, spec.sources)) ?? (await sourceOf(workspace, spec.sources ?? ["."], false));
      if (source) writer.attach("source", source);
      const environment = runner.keptEnvironment();
      if (environment) writer.attach(KEPT_ENVIRONMENT, environment);
      const series = new Series(runner, writer);
      await series.run();
      const outputs = source && !writer.signal.aborted ? await changedFiles(source, workspace) : undefined;
      if (outputs?.length) writer.attach("source", { ...source, outputs });

      const { pass, fail, inconclusive } = series.counts;
      const rate = pass + fail > 0 ? rateOf({ failed: fail, of: pass + fail }) : undefined;
      const left = `The rate leaves out ${count(inconclusive, "inconclusive trial")}.${fail > 0 ? ` The first: ${series.inconclusiveReason}` : ""}`;
      const details = rate ? [rateText(rate), ...(inconclusive > 0 ? [left] : [])] : [];
      if (pass === spec.times && !spec.failure.test && spec.marker === undefined) details.push(UNPROVEN);
      if (series.bySignature) details.push(exactnessText(spec.failure));
      if (environment) details.push(environmentText(environment));
      if (runner.isOverTotal(writer.scratch)) details.push(OUTPUT_CUT);
      writer.summarize({ rate, revision: source?.revision, reason: series.inconclusiveReason, details });
      return fail > 0 ? "fail" : pass === spec.times ? "pass" : "inconclusive";
    },
  };
}

/** `everyRound`: go on after the failure has shown, to learn its rate. */
export function commandRegressionJob(
  { command: spec, signatures, numbers, baseline }: CommandRegression,
  workspace: Workspace,
  file: string | undefined,
  { everyRound }: { everyRound?: boolean } = {},
): Job {
  const runner = new CommandRunner(spec, workspace);
  const job: Job = {
    redactor: runner.redactor,
    hashesOnly: false,
    async execute(writer) {
      writer.summary.file = file;
      const series = new Series(runner, writer, { signatures, numbers });
      const { counts } = series;
      await series.run(() => !everyRound && (counts.fail > 0 || counts.inconclusive >= MOST_INCONCLUSIVE));
      if (counts.fail > 0) return "reproduced";
      const weak = baseline && missChance(baseline, spec.times) > WEAKEST;
      const least = trialsToCover({ command: spec, numbers, baseline });
      const inconclusiveReason =
        series.inconclusiveReason ??
        (counts.pass < spec.times ? "The run was stopped before all its trials." : undefined) ??
        (weak ? `Too few trials to call it fixed. ${missText(baseline, spec.times)} Raise times.` : undefined) ??
        (spec.times < least ? `Too few trials to reach every {{n}} that failed. Raise times to ${least}.` : undefined);
      writer.summary.reason =
        inconclusiveReason ?? `The failure did not show in ${count(counts.pass, "healthy trial")}.`;
      return inconclusiveReason ? "inconclusive" : "not-reproduced";
    },
  };
  return againstBaseline(job, baseline, workspace, () => spec.times);
}
