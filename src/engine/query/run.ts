// A stored run in the engine's types. The store keeps these parts as JSON and knows nothing of their shape.

import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { type JsonObject, objectOf } from "../base/json.js";
import type { Finding } from "../model/finding.js";
import type { RunSummary, ToolSummary } from "../model/summary.js";
import { Outcomes, resultOfRow } from "../run/verdict.js";

export function summaryOf(run: Pick<RunRow, "summary"> | undefined): RunSummary {
  return objectOf(run?.summary) as RunSummary;
}

/** The plan that a run's findings come from: for a check, the one that it learnt. */
export function planOfRun(store: Store, run: RunRow): JsonObject {
  return objectOf(store.runs.attachment(run.id, "learnt") ?? run.plan);
}

/** The plan or regression that was run, from the project root, if it came from a file. */
export function fileOfRun(store: Store, run: RunRow): string | undefined {
  const file = summaryOf(run).file ?? objectOf(store.runs.attachment(run.id, "origin")).file;
  return typeof file === "string" ? file : undefined;
}

/** In the order in which they were first seen. */
export function storedFindings(store: Store, run: string): Finding[] {
  return store.findings.ofRun(run).map(({ body }) => body as Finding);
}

/** A finding, with the id of its run. */
export function storedFinding(store: Store, id: string): { run: string; finding: Finding } | undefined {
  const row = store.findings.get(id);
  return row && { run: row.run, finding: row.body as Finding };
}

/** Every tool that the target listed. The summary has only those that were called. */
export function storedTools(store: Store, run: string): ToolSummary[] {
  return (store.runs.attachment(run, "tools") ?? []) as ToolSummary[];
}

/** How a run's trials went. One that did not end tested nothing. */
export function storedOutcomes(store: Store, run: string): Outcomes {
  const untested = store.runs.attachment(run, "untested");
  const results = Array.from(store.trials.each(run), ({ id, label, verdict, reason }) => {
    // A released run does not say whether a failed trial had its coverage. One that crashed or hung had not.
    const hadGap = untested === undefined ? /crash|hang/.test(reason ?? "") : id in objectOf(untested);
    return resultOfRow(label, verdict ?? "inconclusive", reason ?? undefined, hadGap);
  });
  return new Outcomes(results);
}
