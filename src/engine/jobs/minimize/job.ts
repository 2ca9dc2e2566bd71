import { arrayOf, canonical, objectOf, sha256, stringifyJson } from "../../base/json.js";
import { clip, count } from "../../base/quote.js";
import { rateOf, rateText } from "../../base/statistics.js";
import { isAdvice } from "../../base/user-error.js";
import type { Finding } from "../../model/finding.js";
import { isSameFailure } from "../../model/finding.js";
import type { ToolInfo } from "../../model/mcp.js";
import type { MinimizeVerdict } from "../../model/summary.js";
import { storable } from "../../plan/storable.js";
import { sourceOf } from "../../project/source.js";
import type { Workspace } from "../../project/workspace.js";
import { maskNoise } from "../../query/compare/lines.js";
import type { Job } from "../../run/planned.js";
import type { RunWriter } from "../../run/writer.js";
import { type Case, commandCase, type Found, isCommand } from "../case.js";
import { elsewhere, type Probed, Prober } from "../probe.js";
import { planOf, regressionOf } from "../regression/format.js";
import { partsOf, shrinkCase } from "./parts.js";

/** A larger result would not fit in a reply, which holds it three times. */
const LARGEST_SHOWN = 1100;

export interface Minimizing {
  id: string;
  budget: number;
  /** For each candidate, and for the result. */
  rounds: number;
  confirming: number;
  isolated: boolean;
}

class BudgetSpent extends Error {}

const sizeOf = (one: Case): number => Buffer.byteLength(stringifyJson({ ...partsOf(one), width: undefined }));

export function minimizeJob(given: Found, settings: Minimizing, workspace: Workspace): Job {
  // Shrinking a credential would store its pieces.
  const found = { ...given, case: storable(given.case, workspace) };
  const prober = new Prober(found.case, workspace);
  const { redactor, hashesOnly } = prober.job;
  return { redactor, hashesOnly, execute: (writer) => new Search(found, settings, prober, workspace, writer).run() };
}

class Search {
  private best: Case;
  private first: Finding | undefined;
  private readonly tried = new Map<string, boolean>();
  private readonly at: Workspace;

  constructor(
    private readonly found: Found,
    private readonly settings: Minimizing,
    private readonly prober: Prober,
    private readonly workspace: Workspace,
    private readonly writer: RunWriter,
  ) {
    this.best = found.case;
    // A variable that is dropped from the input must not come back from our own environment.
    const input = isCommand(found.case) ? (found.case.command.input?.env ?? {}) : {};
    const inherited = Object.entries(workspace.environment).filter(([name]) => input[name]?.includes("${") ?? true);
    this.at = elsewhere(workspace, workspace.root, Object.fromEntries(inherited));
  }

  async run(): Promise<MinimizeVerdict> {
    const { found, settings, writer, workspace } = this;
    writer.summary.from = found.origin?.finding.id ?? settings.id;
    const recorded = found.case.baseline?.source;
    const source = recorded && (await sourceOf(workspace, recorded.named, recorded.revision !== undefined));
    const original = await this.probe(found.case, "original", settings.rounds);
    this.first = this.sameFailure(original);
    if (!this.first)
      return this.giveUp(
        `The original does not fail now, so nothing was shrunk. ${original.reason ?? ""} The bug must be present to minimize it: undo any fix, or raise repeats if it is rare.`,
      );

    const complete = await this.shrink();
    if (writer.signal.aborted) {
      writer.summary.details = [
        `The smallest so far, not confirmed: ${clip(stringifyJson(partsOf(this.best)), LARGEST_SHOWN)}`,
      ];
      return "inconclusive";
    }
    const confirmed = await this.probe(this.best, "confirmation", settings.confirming, true);
    const finding = this.sameFailure(confirmed);
    if (!finding || writer.signal.aborted)
      return this.giveUp("The smallest candidate failed once, but not again when it was confirmed. Raise repeats.");

    const { best } = this;
    const now = source && { ...source, outputs: recorded?.outputs };
    const result = isCommand(best)
      ? commandCase(best.command, finding, now)
      : { ...regressionOf(finding, planOf(best), best.scenario, now, best.kept), width: best.width };
    writer.finding(finding.id, finding);
    writer.attach("case", result);
    writer.attach("minimized", partsOf(best));
    this.summarize(finding, complete);
    return "minimized";
  }

  /** Passes over the case until one changes nothing. Returns false if the budget ran out first. */
  private async shrink(): Promise<boolean> {
    const run = this.found.origin?.run.id;
    const contract = run && this.writer.store.runs.attachment(run, "contract");
    if (contract) this.writer.attach("contract", contract);
    const limits = { isolated: this.settings.isolated, tools: arrayOf(objectOf(contract).tools) as ToolInfo[] };
    try {
      for (let before: Case | undefined; before !== this.best; ) {
        before = this.best;
        await shrinkCase(before, (candidate) => this.holds(candidate), limits);
      }
      return true;
    } catch (error) {
      if (error instanceof BudgetSpent) return false;
      throw error;
    }
  }

  private async holds(candidate: Case): Promise<boolean> {
    const { tried, settings, writer } = this;
    const key = sha256(canonical(partsOf(candidate)));
    const known = tried.get(key);
    if (known !== undefined) return known;
    if (tried.size >= settings.budget || writer.signal.aborted) throw new BudgetSpent();
    const probed = await this.probe(candidate, `candidate ${tried.size + 1}`, settings.rounds).catch((error) => {
      // Cutting a text down can leave a placeholder that means nothing.
      if (!isAdvice(error)) throw error;
    });
    const holds = probed !== undefined && this.sameFailure(probed) !== undefined;
    tried.set(key, holds);
    if (holds) this.best = candidate;
    return holds;
  }

  private probe(one: Case, name: string, rounds: number, everyRound?: boolean): Promise<Probed> {
    return this.prober.probe(one, this.writer, { name, rounds, everyRound, at: this.at });
  }

  private sameFailure({ findings }: Probed): Finding | undefined {
    const { best, first } = this;
    if (isCommand(best)) return findings[0];
    // An expectation also fails once what should have met it is dropped, so it must fail with the same words.
    const alike = ({ check, observed }: Finding): boolean =>
      check !== "expectation" || !first || maskNoise(observed) === maskNoise(first.observed);
    return findings.find((finding) => isSameFailure(best, finding) && alike(finding));
  }

  private giveUp(reason: string): MinimizeVerdict {
    this.writer.summary.reason = reason.trim();
    return "inconclusive";
  }

  private summarize({ rounds }: Finding, complete: boolean): void {
    const { best, settings, tried } = this;
    const size = { before: sizeOf(this.found.case), after: sizeOf(best) };
    const rate = rateOf({ failed: rounds.seen, of: rounds.of });
    const fits = size.after <= LARGEST_SHOWN;
    const cut = `It has ${size.after} bytes, too many to show. regress and bundle write it whole, and shakedown inspect --json prints it.`;
    const details = [
      `Minimized: ${fits ? stringifyJson(partsOf(best)) : cut}`,
      `From ${size.before} to ${size.after} bytes in ${count(tried.size, "candidate")}, with up to ${count(settings.rounds, "round")} each. ` +
        (complete ? "Nothing more could be dropped." : "The budget ran out, so a smaller one may exist."),
      `Confirmed. ${rateText(rate)}`,
      ...(isCommand(best) || settings.isolated
        ? []
        : ["It acts on real data, so its arguments were left as they are."]),
    ];
    const minimized = fits ? partsOf(best) : { cut };
    this.writer.summarize({ minimized, complete, candidates: tried.size, size, rate, details });
  }
}
