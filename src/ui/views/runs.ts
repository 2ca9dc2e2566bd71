import { z } from "zod/v3";
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { stringifyJson } from "../../engine/base/json.js";
import { clip } from "../../engine/base/quote.js";
import { changesBetween, weakenedStates } from "../../engine/query/compare/runs.js";
import { fileOfRun, planOfRun, summaryOf } from "../../engine/query/run.js";
import { gridOf } from "../../engine/report/grid.js";
import { FORMATS } from "../../engine/report/list.js";
import { type CiStatus, ciStatusOf } from "../../engine/report/report.js";
import { sectionFacts, tallyOf } from "../../engine/report/words.js";
import { progressOf, runRow } from "../../tools/follow.js";
import { reportedFinding, wholeSection } from "../../tools/report/run.js";
import { exploredIn, resultOf } from "../../tools/result.js";
import type { Context } from "../../tools/tool.js";
import { after, PAGE, pageOf, route, storedId } from "../route.js";

const LONGEST_PLAN = 50_000;

const VERDICTS = {
  fail: ["fail", "reproduced", "minimized", "found"],
  pass: ["pass", "not-reproduced"],
  inconclusive: ["inconclusive"],
  running: [],
};

export interface RunLine {
  id: string;
  kind: string;
  target: string;
  file?: string;
  status: RunRow["status"];
  /** `running`, until it has one. */
  verdict: string;
  tone: CiStatus | "running";
  started: number;
  ms: number;
  trials: number;
  errors: number;
  warnings: number;
  accepted: number;
  /** The checks of its findings, the worst first. */
  checks: string[];
  progress?: ReturnType<typeof progressOf>;
}

export function runLine(store: Store, run: RunRow): RunLine {
  const { target, verdict, ms, trials, errors, warnings, findings } = resultOf(store, run, { surface: "cli" });
  return {
    ...{ id: run.id, kind: run.kind, target, status: run.status, started: run.startedAt, ms, errors, warnings },
    accepted: findings.filter(({ accepted }) => accepted !== undefined).length,
    file: fileOfRun(store, run),
    verdict: verdict ?? "running",
    tone: verdict ? ciStatusOf(verdict) : "running",
    trials: Object.values(trials).reduce((sum, amount) => sum + amount),
    checks: [...new Set(findings.map(({ check }) => check))],
    progress: verdict ? undefined : progressOf(store, run),
  };
}

export const runs = route(
  {
    text: z.string().max(300).optional(),
    verdict: z.enum(["fail", "pass", "inconclusive", "running"]).optional(),
    kind: z.string().max(40).optional(),
    after,
  },
  ({ text, verdict, kind, after: from }, { workspace }) => {
    const store = workspace.existingStore;
    const found: Array<[seq: number, line: RunLine]> = [];
    const search = { text: text?.trim(), kind, verdicts: verdict && VERDICTS[verdict] };
    // A run that was cut short has no stored verdict, so the store cannot filter it.
    for (let last = from; store && found.length <= PAGE; ) {
      const rows = store.runs.search(search, last, PAGE + 1);
      for (const row of rows) {
        const line = runLine(store, row);
        if ((verdict ?? line.tone) === line.tone) found.push([row.seq, line]);
      }
      if (rows.length <= PAGE) break;
      last = rows.at(-1)?.seq;
    }
    return pageOf(
      found,
      ([seq]) => seq,
      ([, line]) => line,
    );
  },
);

function overviewOf(id: string, context: Context) {
  const row = runRow(id, context);
  const { store } = context.workspace;
  return store.snapshot(() => {
    const section = wholeSection(store, row, false);
    const { trials: _, ...told } = section;
    const line = runLine(store, row);
    const isRunning = line.tone === "running";
    return {
      row,
      shown: {
        ...told,
        // A shard is shown as the whole run that it is part of.
        line: isRunning ? line : { ...line, verdict: section.verdict, tone: section.standing },
        tally: tallyOf(
          isRunning ? { ...section, trials: section.trials.filter(({ ms }) => ms !== undefined) } : section,
        ),
        facts: sectionFacts(section),
        grid: gridOf(section, isRunning),
      },
    };
  });
}

export const run = route({ id: storedId }, ({ id }, context) => {
  const { row, shown } = overviewOf(id, context);
  const { store } = context.workspace;
  const [previous] = store.runs.search({ text: row.digest }, row.seq, 1);
  return {
    ...shown,
    approvedBy: row.approvedBy,
    previous: previous?.id,
    toolCount: summaryOf(row).toolCount,
    states: summaryOf(row).states,
    untestedTools: (exploredIn(store, id) ?? [])
      .filter(({ status }) => status !== "tested")
      .map(({ tool, status, error }) => ({ tool, status, error })),
    plan: clip(stringifyJson(planOfRun(store, row), null, 2), LONGEST_PLAN),
    formats: [...FORMATS.keys()],
    isShard: summaryOf(row).shard !== undefined,
  };
});

export const compare = route({ a: storedId, b: storedId }, ({ a, b }, context) => ({
  a: overviewOf(a, context).shown,
  b: overviewOf(b, context).shown,
  weakened: weakenedStates(context.workspace.store, a, b).map(({ text }) => text),
  changes: changesBetween(context.workspace.store, a, b).map(({ change, finding }) => ({
    change,
    finding: reportedFinding(finding),
  })),
}));
