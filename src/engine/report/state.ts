import type { Store } from "../../../store/store.js";
import type { TrialRow } from "../../../store/trials.js";
import { clip } from "../base/quote.js";
import type { Finding } from "../model/finding.js";
import { differencesOf, healthyFor } from "../query/compare/trials.js";
import type { StateDifference } from "./report.js";
import { trialName } from "./words.js";

const MOST_LINES = 60;
const LONGEST_LINE = 300;

/** How the state of a finding's trial differs from a healthy trial's. Absent unless both read it. */
export function stateDifferenceOf(store: Store, { proof }: Finding): StateDifference | undefined {
  const readIt = (trial: TrialRow): boolean => store.events.page(trial.id, undefined, 1, ["state"]).length > 0;
  const failing = store.trials.get(proof.trial);
  const healthy = failing && healthyFor(store, failing);
  if (!failing || !healthy || healthy.id === failing.id || !readIt(failing) || !readIt(healthy)) return undefined;
  const lines = differencesOf(store, healthy, failing)
    .filter(({ channel }) => channel === "state")
    .flatMap(({ a, b }, index): StateDifference["lines"] => [
      ...(index > 0 ? [{ side: "gap" as const, text: "" }] : []),
      ...a.map(({ text }) => ({ side: "healthy" as const, text: clip(text, LONGEST_LINE) })),
      ...b.map(({ text }) => ({ side: "failing" as const, text: clip(text, LONGEST_LINE) })),
    ]);
  return {
    against: `${trialName(healthy.label)} (${healthy.id})`,
    lines: lines.slice(0, MOST_LINES),
    leftOut: Math.max(0, lines.length - MOST_LINES),
  };
}
