import { count, visible } from "../../engine/base/quote.js";
import { storedFinding } from "../../engine/query/run.js";
import { callText } from "../reply.js";
import { showFinding } from "../result.js";
import { findingLines } from "../result-text.js";
import { EVENT_VIEWS, eventRow, eventRows } from "./events.js";
import { trialRow } from "./trial.js";
import type { Listing, Row, Subject } from "./view.js";

export const findingSubject: Subject = (id, context) => {
  const store = context.workspace.existingStore;
  const stored = store && storedFinding(store, id);
  if (!store || !stored) return undefined;
  const { finding } = stored;
  const { proof, trials, trialCount, faults } = finding;
  const head: Listing["head"] = () => {
    const next = `${callText(context, "regress", { finding: id })}, or ${callText(context, "inspect", { id: proof.trial })} for the whole trial.`;
    const shown = showFinding(finding);
    const seen = `Seen in ${count(trialCount, "trial")} of ${stored.run}${faults.length > 0 ? ` (${faults.join(", ")})` : ""}. The events are from ${proof.trial}.`;
    return {
      data: { ...shown, run: stored.run, trialCount, faults, next },
      text: [...findingLines(shown), seen, `Next: ${next}`].map(visible).join("\n"),
    };
  };
  const listed = <T>(keys: readonly T[], row: (key: T) => Row | undefined): Listing => ({
    head,
    rows: (after = 0, limit = 0) =>
      keys
        .flatMap((key, index) => (index < after ? [] : [{ key, index }]))
        .slice(0, limit)
        .flatMap(({ key, index }) => {
          const found = row(key);
          return found ? { ...found, key: index + 1 } : [];
        }),
  });
  const ofTrial = Object.entries(EVENT_VIEWS).map(([view, kinds]) => [
    view,
    () => ({ head, rows: eventRows(store, proof.trial, kinds, context) }),
  ]);
  return {
    proof: () =>
      listed(proof.events, (seq) => {
        const event = store.events.get(proof.trial, seq);
        return event && eventRow(event, context);
      }),
    trials: () =>
      listed(trials, (trial) => {
        const row = store.trials.get(trial);
        return row && trialRow(row, true);
      }),
    ...Object.fromEntries(ofTrial),
  };
};
