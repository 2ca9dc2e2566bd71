import { createRequire } from "node:module";
import type { Store } from "../../../../store/store.js";
import type { TrialRow } from "../../../../store/trials.js";
import { canonical } from "../../base/json.js";
import type { Finding } from "../../model/finding.js";
import { CHANNELS, type Channel, type Line, type Transcript, transcriptOf } from "./lines.js";

const DIFF_MS = 2000;
const MOST_TWINS = 3;
const WORD = /[\w-]+(?:\.\d+)?/g;

/** A stretch of lines that only the first trial has, and what the second has there. */
export interface Difference {
  channel: Channel;
  a: Line[];
  b: Line[];
}

function stretches(a: readonly Line[], b: readonly Line[]): Array<Pick<Difference, "a" | "b">> {
  const { diffArrays } = createRequire(import.meta.url)("diff") as typeof import("diff");
  const masked = (lines: readonly Line[]): string[] => lines.map((line) => line.masked);
  const changes = diffArrays(masked(a), masked(b), { timeout: DIFF_MS });
  if (!changes) {
    // Too unlike to align: all from the first line that differs is one difference.
    const same = a.findIndex((line, index) => line.masked !== b[index]?.masked);
    const [restA, restB] = [a.slice(same === -1 ? a.length : same), b.slice(same === -1 ? a.length : same)];
    return restA.length + restB.length > 0 ? [{ a: restA, b: restB }] : [];
  }
  const found: Array<Pick<Difference, "a" | "b">> = [{ a: [], b: [] }];
  const at = { a: 0, b: 0 };
  for (const { added, removed, count } of changes) {
    const open = found.at(-1) ?? { a: [], b: [] };
    if (removed) open.a = a.slice(at.a, at.a + count);
    else if (added) open.b = b.slice(at.b, at.b + count);
    else found.push({ a: [], b: [] });
    if (!added) at.a += count;
    if (!removed) at.b += count;
  }
  return found.filter((stretch) => stretch.a.length + stretch.b.length > 0);
}

/** A number may stand in for a number, and an id for an id of its length; an ordinary word only for itself. */
function shapeOf(word: string): string {
  if (/^-?\d+(\.\d+)?$/.test(word)) return "#";
  return /\d|[a-z][A-Z]/.test(word) ? `@${word.length}` : word;
}

const outlineOf = (line: string): string => line.replace(WORD, shapeOf);

/** Masks, in both, the numbers and ids that also differ between `a` and trials that went the same way as `a`. */
function maskLearnt(a: readonly Line[], b: readonly Line[], twins: readonly Line[][]): void {
  const noisy = new Map<string, Set<number>>();
  for (const stretch of twins.flatMap((twin) => stretches(a, twin))) {
    for (const [index, { masked }] of stretch.a.entries()) {
      const [outline, other] = [outlineOf(masked), stretch.b[index]?.masked];
      if (other === undefined || outlineOf(other) !== outline) continue;
      const words = other.match(WORD) ?? [];
      const places = noisy.get(outline) ?? new Set();
      for (const [place, word] of (masked.match(WORD) ?? []).entries()) if (word !== words[place]) places.add(place);
      noisy.set(outline, places);
    }
  }
  for (const line of noisy.size > 0 ? [...a, ...b] : []) {
    const places = noisy.get(outlineOf(line.masked));
    let place = 0;
    if (places) line.masked = line.masked.replace(WORD, (word) => (places.has(place++) ? "~" : word));
  }
}

const kindOf = ({ label }: TrialRow): string => canonical({ ...label, round: undefined });

/** What differs, the state first, then frames, output, the test's result and the exit. */
export function differencesOf(store: Store, a: TrialRow, b: TrialRow): Difference[] {
  const alike = (trial: TrialRow): boolean =>
    trial.verdict === a.verdict && kindOf(trial) === kindOf(a) && ![a.id, b.id].includes(trial.id);
  // Where both went the same way, what varies among such trials is just what was asked for.
  const others = a.verdict === b.verdict ? [] : [...store.trials.each(a.run)].filter(alike).slice(0, MOST_TWINS);
  const twins: Transcript[] = others.map(({ id }) => transcriptOf(store, id));
  const [first, second] = [transcriptOf(store, a.id), transcriptOf(store, b.id)];
  return CHANNELS.flatMap((channel) => {
    const learnt = twins.map((twin) => twin[channel]);
    maskLearnt(first[channel], second[channel], learnt);
    return stretches(first[channel], second[channel]).map((stretch) => ({ channel, ...stretch }));
  });
}

/** The passing trial most like a failing one: the same in all but its round, or else its scenario's control. */
export function healthyFor(store: Store, failing: TrialRow): TrialRow | undefined {
  const { scenario, fault, step } = failing.label;
  const control = fault === "race" || fault === "two-processes" ? "series" : "once";
  const likeness = (trial: TrialRow): number => {
    if (kindOf(trial) === kindOf(failing)) return 8;
    return (trial.label.step === step ? 4 : 0) + (trial.label.control === control ? 2 : trial.label.control ? 1 : 0);
  };
  return [...store.trials.each(failing.run)]
    .filter(({ verdict, label, chain }) => verdict === "pass" && label.scenario === scenario && chain !== null)
    .sort((a, b) => likeness(b) - likeness(a))[0];
}

export function failingIn(store: Store, run: string, finding: Finding | undefined): TrialRow | undefined {
  if (finding) return store.trials.get(finding.proof.trial);
  return [...store.trials.each(run)].find(({ verdict }) => verdict === "fail");
}
