// A stored run in the engine's types. The store keeps these parts as JSON and knows nothing of their shape.
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { objectOf } from "../base/json.js";
import type { Finding } from "../model/finding.js";
import type { RunSummary, ToolSummary } from "../model/summary.js";

export function summaryOf(run: Pick<RunRow, "summary"> | undefined): RunSummary {
  return objectOf(run?.summary) as RunSummary;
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
