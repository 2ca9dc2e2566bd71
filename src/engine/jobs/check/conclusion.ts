// What a check says of each tool, once its trials are over.

import { clip, count, duration, named, quote } from "../../base/quote.js";
import type { Learnt, Unlearnt } from "../../explore/explorer.js";
import { toolNameOf } from "../../explore/operations.js";
import { draftOf, scenarioNameOf } from "../../explore/scenarios.js";
import { UNSAFE } from "../../explore/unsafe.js";
import { failsRun } from "../../model/finding.js";
import type { History } from "../../model/history.js";
import type { ExploredTool, RunVerdict } from "../../model/summary.js";
import { looksReadOnly, mayWrite } from "../../plan/draft/names.js";
import type { PlanRun } from "../../run/plan-run.js";
import type { RunWriter } from "../../run/writer.js";
import { refusedWritesIn } from "../../trial/confinement.js";

export const OUT_OF_TIME = "The check's time ran out. Raise --budget, or run its plan.";

export interface Tools {
  /** In the order of the plan. */
  confirmed: Learnt[];
  unlearnt: Unlearnt[];
  /** Those that got only some of the faults. */
  abridged: Learnt[];
  /** Those that were not raced with other tools. */
  unpaired: Set<Learnt>;
  /** Those of whose faults of data the time did not suffice for all. */
  cutShort: Learnt[];
  /** Those with trials that could not be judged and do not count, each with why. */
  unjudged: Map<Learnt, string>;
}

export interface Ending {
  writer: RunWriter;
  /** Aborts when the run is stopped, or its time is up. */
  signal: AbortSignal;
  budgetMs: number;
}

export const hasErrorOn = (scenario: string, { findings }: PlanRun["tally"]): boolean =>
  findings.some((finding) => finding.scenario === scenario && failsRun(finding));

/** Says which tools were tested. Gives a verdict where none was. */
export function describeTools(tools: Tools, history: History, run: PlanRun, at: Ending): RunVerdict | undefined {
  const { writer, signal, budgetMs } = at;
  const wasTested = (one: Learnt): boolean => {
    const name = scenarioNameOf(one);
    const faults = run.tally.outcomes.where(({ scenario, fault }) => scenario === name && fault !== undefined);
    return (faults.some(({ covered }) => covered) && !tools.cutShort.includes(one)) || hasErrorOn(name, run.tally);
  };
  const plain = tools.confirmed.filter(({ isContested }) => !isContested);
  const explored: ExploredTool[] = [
    ...plain.map((one) => ({
      tool: named(one.recipe.tool.name),
      writes: one.effect !== undefined,
      status: wasTested(one) ? ("tested" as const) : ("planned" as const),
    })),
    ...tools.unlearnt.map(({ recipe, error }) => ({
      tool: named(recipe.tool.name),
      writes: mayWrite(recipe.tool) ? undefined : false,
      status: "not-exercised" as const,
      error: writer.text(quote(error, 300)),
      scenario: error === UNSAFE ? undefined : draftOf(recipe),
    })),
  ];
  // A tool of several operations counts once all that may write have been tested.
  const missed = new Set(
    [
      ...plain.filter((one) => one.effect && !wasTested(one)),
      ...tools.unlearnt.filter(({ recipe }) => mayWrite(recipe.tool)),
    ].map(({ recipe }) => toolNameOf(recipe.tool)),
  );
  const reached = new Set(plain.filter(wasTested).map(({ recipe }) => toolNameOf(recipe.tool)));
  const tested = [...reached].filter((name) => !missed.has(name)).length;
  writer.attach("explored", run.context.redactor.value(explored));
  const names = (all: readonly Learnt[]): string => clip(all.map((one) => named(scenarioNameOf(one))).join(", "), 300);
  const unreached = tools.confirmed.filter((one) => !wasTested(one));
  const abridged = tools.confirmed.filter((one) => tools.abridged.includes(one) && wasTested(one));
  const gaps = [
    abridged.length > 0 && {
      what: `some faults on ${names(abridged)}`,
      reason: "They got the faults of data and of an API. The plan has every fault for every tool.",
    },
    tools.unpaired.size > 0 && {
      what: `other tools alongside ${names([...tools.unpaired])}`,
      reason: "Overlapping calls already lose data. Fix that, and check again.",
    },
    ...[...tools.unjudged].map(([one, reason]) => ({ what: `some faults on ${names([one])}`, reason })),
    unreached.length > 0 && { what: names(unreached), reason: signal.aborted ? OUT_OF_TIME : "No fault applied." },
  ].flatMap((gap) => (gap ? { ...gap, verdict: "skipped" as const } : []));
  const refusal = refusedWritesIn(history);
  const { notTested = [], details = [] } = writer.summary;
  writer.summarize({
    toolCount: { tested, of: history.serverInfo?.tools.length ?? 0 },
    notTested: [...notTested, ...gaps],
    details: [
      ...(refusal && history.serverInfo ? [writer.text(refusal)] : []),
      ...(signal.aborted && !writer.signal.aborted ? [`It stopped at its budget of ${duration(budgetMs)}.`] : []),
      ...details,
    ],
  });
  const hasWriter = tools.confirmed.some((one) => one.effect && wasTested(one));
  if (run.tally.findings.some(failsRun)) return undefined;
  // Readers alone earn a pass only where no tool that may write was missed.
  const missedWriter =
    tools.unlearnt.some(({ recipe }) => mayWrite(recipe.tool)) ||
    tools.confirmed.some(({ recipe, effect, usesApi }) => effect || !(usesApi || looksReadOnly(recipe.tool)));
  if (reached.size > 0 && (hasWriter || !(refusal || missedWriter))) return undefined;
  writer.summarize({ reason: writer.text(whyNothingWasTested(history, tools.unlearnt.length, signal.aborted)) });
  return "inconclusive";
}

function whyNothingWasTested({ serverInfo, ended }: History, failed: number, isLate: boolean): string {
  const ways =
    "name a variable that it needs with --env NAME=value, or a workspace that must exist first with --template DIR";
  if (!serverInfo)
    return `${ended?.reason ?? "The target did not start."} It had a scratch home and no network. Run the command once yourself, so that npx or uvx has its package; ${ways}.`;
  if (ended) return ended.reason;
  if (serverInfo.tools.length === 0) return `The target lists no tools in an empty folder. If it has some, ${ways}.`;
  if (!isLate && failed === 0)
    return "No tool was seen to write, or no fault applied to one. Give the tool that writes a scenario with an observe.";
  return isLate
    ? OUT_OF_TIME
    : `${count(failed, "tool")} could not be exercised, and no write was tested. Complete a scenario below, or ${ways}.`;
}
