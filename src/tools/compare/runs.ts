import { named } from "../../engine/base/quote.js";
import { environmentChanges } from "../../engine/jobs/command/kept-environment.js";
import { CHANGES, changesBetween, type FindingChange, weakenedStates } from "../../engine/query/compare/runs.js";
import { resultOf, showFinding } from "../result.js";
import { rowsOf } from "../views/view.js";
import type { Comparison } from "./comparison.js";

const MOST_IN_HEAD = 8;

const WORDS: Record<FindingChange["change"], string> = {
  new: "new",
  gone: "gone",
  notTested: "not tested",
  unchanged: "unchanged",
};

/** A base run against a candidate: which findings are new, gone and unchanged. */
export const compareRuns: Comparison = (a, b, context) => {
  const store = context.workspace.existingStore;
  const [base, candidate] = [store?.runs.get(a), store?.runs.get(b ?? "")];
  if (!store || !base || !candidate) return undefined;
  return {
    findings: () => {
      const items = changesBetween(store, base.id, candidate.id).map(({ change, finding, before }) => {
        const { id, check, level, scenario, fault, summary, rate } = showFinding(finding);
        const was = before && { id: before.id, level: before.level, rate: showFinding(before).rate };
        return { change, id, check, level, scenario, fault, summary, rate, was };
      });
      const groups = CHANGES.map((name) => ({ name, own: items.filter(({ change }) => change === name) }));
      const [first, second] = [base, candidate].map((row) => {
        const { run, target, status, verdict, trials, rate } = resultOf(store, row, context);
        const line = `${run}  ${verdict ?? status}  ${target}${rate ? ` · failed in ${rate.failed} of ${rate.of}` : ""}`;
        return { data: { run, target, status, verdict, trials, rate }, line };
      });
      const environment = environmentChanges(store, base.id, candidate.id);
      const weakened = weakenedStates(store, base.id, candidate.id).map(({ text }) => text);
      const data = {
        weakened: weakened.length > 0 ? weakened : undefined,
        environment: environment.length > 0 ? environment : undefined,
        a: first?.data,
        b: second?.data,
        counts: Object.fromEntries(groups.map(({ name, own }) => [name, own.length])),
        ...Object.fromEntries(
          groups.map(({ name, own }) => [name, own.slice(0, MOST_IN_HEAD).map(({ id, check }) => ({ id, check }))]),
        ),
      };
      const counts = groups.map(({ name, own }) => `${own.length} ${WORDS[name]}`).join(", ");
      return {
        head: () => ({
          data,
          text: `Findings: ${counts}.\nBase:      ${first?.line}\nCandidate: ${second?.line}${[...environment, ...weakened].map((line) => `\n${line}`).join("")}`,
        }),
        rows: rowsOf(items, ({ change, id, check, level, scenario, fault, summary, rate, was }) => {
          const rates = rate && `${rate}${was?.rate ? `, was ${was.rate}` : ""}`;
          const parts = [`${level} ${check}`, scenario && named(scenario), fault, rates, id].filter(Boolean);
          return `${WORDS[change].padEnd(10)}  ${parts.join(" · ")}: ${summary}`;
        }),
        empty: "Neither run has a finding.",
      };
    },
  };
};
