import { clip, count, quote } from "../../base/quote.js";
import { missChance, percent } from "../../base/statistics.js";
import { isAdvice } from "../../base/user-error.js";
import type { Finding } from "../../model/finding.js";
import { isSameFailure } from "../../model/finding.js";
import type { BisectVerdict, RunSummary } from "../../model/summary.js";
import { askGit } from "../../project/git.js";
import type { Workspace } from "../../project/workspace.js";
import { storedFindings, summaryOf } from "../../query/run.js";
import type { Job } from "../../run/planned.js";
import type { RunWriter } from "../../run/writer.js";
import { Redactor } from "../../secrets/redactor.js";
import { type Found, isCommand } from "../case.js";
import { CommandRunner } from "../command/runner.js";
import type { CommandSpec } from "../command/schema.js";
import { elsewhere, Prober } from "../probe.js";
import { buildFailure } from "./build.js";
import { Checkout } from "./checkout.js";
import type { History } from "./history.js";
import { narrowAndConfirm, type RevisionStatus } from "./search.js";

const MOST_LISTED = 12;

export interface Bisecting {
  id: string;
  history: History;
  build?: CommandSpec;
  copy: readonly string[];
  /** Whether each revision borrows the project's packages. */
  lend: boolean;
  rounds: number;
  /** Further rounds for the last good revision. */
  confirming: number;
}

interface Tested {
  commit: string;
  status: RevisionStatus;
  reason?: string;
  unbuilt?: boolean;
}

const short = (commit: string): string => commit.slice(0, 10);

export function bisectJob(found: Found, settings: Bisecting, workspace: Workspace): Job {
  const prober = new Prober(found.case, workspace);
  const ofBuild = settings.build ? new CommandRunner(settings.build, workspace).redactor.secrets : [];
  const redactor = new Redactor([...prober.job.redactor.secrets, ...ofBuild]);
  return {
    redactor,
    hashesOnly: prober.job.hashesOnly,
    execute: (writer) => new Bisection(found, settings, prober, workspace, writer, redactor).run(),
  };
}

class Bisection {
  private readonly tested = new Map<number, Tested>();
  private readonly checkout: Checkout;
  /** What else the baseline found. That an old revision has it too does not make it untestable. */
  private readonly known: Finding[];

  constructor(
    private readonly found: Found,
    private readonly settings: Bisecting,
    private readonly prober: Prober,
    private readonly workspace: Workspace,
    private readonly writer: RunWriter,
    private readonly redactor: Redactor,
  ) {
    this.checkout = new Checkout(settings.history.repository, workspace, writer);
    const { store } = writer;
    const { run: origin } = found.origin ?? {};
    const run = store.findings.get(summaryOf(origin).from ?? "")?.run ?? origin?.id;
    this.known = run ? storedFindings(store, run) : [];
  }

  async run(): Promise<BisectVerdict> {
    const { writer, settings } = this;
    const { commits } = settings.history;
    writer.summary.from = this.found.origin?.finding.id ?? settings.id;
    const last = commits.length - 1;
    const wrongEnd = this.wrongEnd(await this.test(last), "bad") ?? this.wrongEnd(await this.test(0), "good");
    if (wrongEnd) return this.conclude("inconclusive", { reason: wrongEnd });

    const { good, bad } = await narrowAndConfirm(
      last,
      async (position) => (await this.test(position)).status,
      async (position) => (await this.test(position, settings.confirming)).status,
      () => writer.signal.aborted,
    );
    const oldest = this.tested.get(0);
    const wrongStart = oldest && this.wrongEnd(oldest, "good");
    if (wrongStart) return this.conclude("inconclusive", { reason: wrongStart });
    const [lastGood = "", ...suspects] = commits.slice(good, bad + 1);
    const firstBad = commits[bad] ?? "";
    if (suspects.length > 1) {
      const range = { good: lastGood, bad: firstBad, count: suspects.length, commits: suspects.slice(0, MOST_LISTED) };
      const reason = `The first bad commit is one of the ${suspects.length} in ${short(lastGood)}..${short(firstBad)}: those before the last could not be tested.`;
      return this.conclude("inconclusive", { range, reason });
    }
    if (writer.signal.aborted) return this.conclude("inconclusive", {});
    const title = await askGit(
      settings.history.repository,
      "log",
      "-1",
      "--no-show-signature",
      "--format=%s",
      firstBad,
    );
    const subject = clip(this.redactor.text(title ?? ""), 200);
    const lead = [`The first bad commit is ${firstBad} ${quote(subject)}.`];
    const { baseline } = this.found.case;
    if (baseline && (isCommand(this.found.case) || baseline.failed < baseline.of)) {
      const chance = missChance(baseline, settings.rounds + settings.confirming);
      lead.push(
        `The commit before it passed ${count(settings.rounds + settings.confirming, "round")}. The chance that a bad one would is ${percent(chance)}, assuming a constant failure rate: a bug that was rarer then may be older.`,
      );
    }
    return this.conclude("found", { firstBad, lastGood, subject }, lead);
  }

  /** The search means nothing unless its two ends are what they are said to be. Returns why one is not. */
  private wrongEnd({ commit, status, reason, unbuilt }: Tested, expected: "good" | "bad"): string | undefined {
    if (status === expected) return undefined;
    const end = `The ${expected} revision ${short(commit)}`;
    const remedy = unbuilt ? "correct the build" : this.settings.build ? "extend the build" : "give a build";
    if (status === "skipped")
      return `${end} cannot be tested. ${reason} A checkout holds only what was committed: ${remedy}, or copy what it lacks.`;
    return expected === "good"
      ? `${end} fails too. Name an older one, and check that the command runs the project's own files.`
      : `${end} does not fail in ${count(this.settings.rounds, "round")}. The bug may be in uncommitted changes; or raise repeats.`;
  }

  private async test(position: number, rounds: number = this.settings.rounds): Promise<Tested> {
    const commit = this.settings.history.commits[position] ?? "";
    const seen = await this.statusOf(commit, rounds).catch((error): Omit<Tested, "commit"> => {
      if (!isAdvice(error)) throw error;
      return { status: "skipped", reason: this.redactor.text(error.message) };
    });
    if (!this.writer.signal.aborted) this.tested.set(position, { commit, ...seen });
    return { commit, ...seen };
  }

  private async statusOf(commit: string, rounds: number): Promise<Omit<Tested, "commit">> {
    const { writer, checkout, known } = this;
    const { build, copy, lend } = this.settings;
    await checkout.moveTo(commit, copy, lend);
    const at = elsewhere(this.workspace, checkout.root);
    const name = short(commit);
    const unbuilt = build && (await buildFailure(new CommandRunner(build, at), writer, name));
    if (unbuilt !== undefined) return { status: "skipped", reason: unbuilt, unbuilt: true };
    const one = this.found.case;
    const { verdict, reason, findings } = await this.prober.probe(one, writer, { name, rounds, at, known });
    if (verdict === "inconclusive") return { status: "skipped", reason };
    if (verdict !== "reproduced") return { status: "good" };
    const failure = findings.find((finding) => isCommand(one) || isSameFailure(one, finding));
    return { status: "bad", reason: failure && writer.text(failure.observed) };
  }

  private conclude(verdict: BisectVerdict, fields: RunSummary, lead: string[] = []): BisectVerdict {
    const { writer } = this;
    const tested = [...this.tested.values()];
    const { commits } = this.settings.history;
    // The last to be tested are the nearest to the answer.
    const shown = tested.slice(-MOST_LISTED).sort((a, b) => commits.indexOf(a.commit) - commits.indexOf(b.commit));
    const lines = shown.map(
      ({ commit, status, reason }) => `  ${short(commit)}  ${status}${reason ? `: ${clip(reason, 110)}` : ""}`,
    );
    const more = tested.length > shown.length ? ` The last ${shown.length} follow; the view trials has all.` : "";
    const skipped = shown.filter(({ status }) => status === "skipped").map(({ commit }) => commit);
    const details = [...lead, `Tested ${tested.length} of ${count(commits.length, "revision")}.${more}`, ...lines];
    writer.summarize({ ...fields, tested: tested.length, skipped, details });
    return verdict;
  }
}
