import type { TrialRow } from "../../../store/trials.js";
import { duration, named, visible } from "../../engine/base/quote.js";
import { EVENT_VIEWS, eventRows } from "./events.js";
import type { Listing, Row, Subject } from "./view.js";

/** `running`: whether its run still is. A trial that a dead run left unfinished tested nothing. */
export function trialRow({ seq, id, label, verdict: stored, reason: why, ms }: TrialRow, running: boolean): Row {
  const verdict = stored ?? (running ? "running" : "inconclusive");
  const reason = why ?? (stored || running ? undefined : "The run was interrupted.");
  const { scenario, fault, control, variant, round } = label;
  const what = [
    scenario && named(scenario),
    fault ?? (control && `control '${control}'`),
    variant,
    round && `round ${round}`,
  ]
    .filter(Boolean)
    .join(" · ");
  const line = `${id}  ${verdict.padEnd(12)}  ${what}${ms ? ` · ${duration(ms)}` : ""}${reason ? `: ${reason}` : ""}`;
  return { key: seq, item: { id, ...label, verdict, reason, ms: ms ?? undefined }, line: visible(line) };
}

export const trialSubject: Subject = (id, context) => {
  const store = context.workspace.existingStore;
  const trial = store?.trials.get(id);
  if (!store || !trial) return undefined;
  const head: Listing["head"] = () => {
    const { item, line } = trialRow(trial, store.runs.get(trial.run)?.status === "running");
    const altered = store.events.firstAltered(id, trial.chain ?? undefined);
    const warning =
      altered === undefined ? "" : `\nALTERED: from event ${altered} on, the evidence does not match its hashes.`;
    return { data: { ...item, run: trial.run, altered }, text: `${line} (run ${trial.run})${warning}` };
  };
  return Object.fromEntries(
    Object.entries(EVENT_VIEWS).map(([view, kinds]) => [
      view,
      () => ({ head, rows: eventRows(store, id, kinds, context) }),
    ]),
  );
};
