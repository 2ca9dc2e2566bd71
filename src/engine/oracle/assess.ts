import { normalize } from "../base/mask.js";
import { quote } from "../base/quote.js";
import { type Call, callsOf, type EventOf, eventsOf, type History, observation } from "../model/history.js";
import type { Baseline } from "./baseline.js";
import { byAmounts, overshoot } from "./by-amounts.js";
import { byToken } from "./by-token.js";
import { amount, describeFeature, difference, type Features } from "./features.js";
import { CORRUPT, formatOf, NOT_FOUND, partsOf, read } from "./reading.js";
import { type Standing, standingOf } from "./standing.js";

/** One way in which a state differs from what the calls should have made. */
export interface Deviation {
  expected: string;
  observed: string;
  /** The calls whose frames show it. */
  calls: Call[];
}

/** A state held against the controls. With no field set, it is one that the calls could have made. */
export interface Assessment {
  lost?: Deviation;
  duplicated?: Deviation;
  damaged?: Deviation;
  appliedThoughRefused?: Deviation;
  /** Why it can be called neither right nor wrong. */
  unsure?: string;
}

/** A state and the calls that led to it. */
export interface Situation {
  /** In the order of sending. */
  calls: Call[];
  by: Record<Exclude<Standing, "unsent">, Call[]>;
  /** Each call was acknowledged before the next was sent, so the controls' order is the only legal one. */
  inOrder: boolean;
  /** The most extra attempts of any one call. */
  retries: number;
  counts: Map<number, number>;
  change: Features;
  /** Read through the target or a command, or from one JSON document: no half-written file that the target ignores is in it. */
  whole: boolean;
}

const TRANSIENT = /\block(ed|file)?\b|busy|try again|rate.?limit|too many|\b(429|503)\b/i;

export function isClean(assessment: Assessment): boolean {
  return Object.values(assessment).every((field) => field === undefined);
}

/** The readings that a trial offers for judgement. */
export function judgedStates(history: History): EventOf<"state">[] {
  const judged = eventsOf(history, "state").filter((state) => state.judged);
  return [...new Map(judged.map((state) => [state.label, state])).values()];
}

export function assess(history: History, state: EventOf<"state">, baseline: Baseline): Assessment {
  const before = observation(history, "before");
  if (!before || baseline.by === "nothing") return {};
  const { counts, features } = read(history, state, baseline.lens);
  const change = difference(read(history, before, baseline.lens).features, features);
  const situation = { ...standings(history, state, baseline), counts, change, whole: isWhole(state, baseline) };

  const unreadable = unreadableIn(history, state, baseline, situation);
  if (unreadable) return unreadable;
  const duplicated = overshoot(situation, baseline);
  const assessment =
    baseline.by === "token" ? byToken(situation, baseline) : duplicated ? {} : byAmounts(situation, baseline);
  // In a store of bounded size, the extra copies of a duplicate rightly push earlier entries out.
  const earlier = duplicated || assessment.duplicated ? {} : missingEarlier(history, features, baseline);
  const result = { ...earlier, duplicated };
  return Object.assign(
    result,
    Object.fromEntries(Object.entries(assessment).filter(([, field]) => field !== undefined)),
  );
}

function isWhole(state: EventOf<"state">, { lens, formats }: Baseline): boolean {
  const [only, ...others] = partsOf(state, lens).filter(({ name }) => !name.endsWith("/"));
  return state.by === "query" || (others.length === 0 && formats.get(only?.name ?? "") === "json");
}

function standings(
  history: History,
  state: EventOf<"state">,
  { literal }: Baseline,
): Pick<Situation, "calls" | "by" | "inOrder" | "retries"> {
  const sentBy = (call: Call): Call["attempts"] => call.attempts.filter(({ seq }) => seq <= state.after);
  const calls = callsOf(history).filter((call) => sentBy(call).length > 0);
  const standing = (wanted: Standing): Call[] =>
    calls.filter((call) => standingOf(call, state.after, literal) === wanted);
  const waited = (call: Call, index: number): boolean =>
    index === calls.length - 1 || standingOf(call, calls[index + 1]?.attempts[0]?.seq ?? 0, literal) === "acknowledged";
  return {
    calls,
    by: { acknowledged: standing("acknowledged"), refused: standing("refused"), unknown: standing("unknown") },
    inOrder: calls.every(waited),
    retries: Math.max(0, ...calls.map((call) => sentBy(call).length - 1)),
  };
}

function unreadableIn(
  history: History,
  state: EventOf<"state">,
  baseline: Baseline,
  { calls, by }: Situation,
): Assessment | undefined {
  const expected = "The state can be read, as in the controls.";
  for (const { name, text, failed } of partsOf(state, baseline.lens)) {
    const normal = (error: string): boolean =>
      error === normalize(text, history.dir) || (NOT_FOUND.test(error) && NOT_FOUND.test(text) && !CORRUPT.test(text));
    if (failed && !baseline.normalErrors.some(normal)) {
      const awkward = baseline.lens.absent && calls.some((call) => call.text !== call.token);
      if (awkward || (TRANSIENT.test(text) && !CORRUPT.test(text)))
        return { unsure: `The observer failed: ${quote(text)}` };
      return { damaged: { expected, observed: `Reading it fails: ${quote(text)}`, calls } };
    }
    const format = state.by === "files" ? baseline.formats.get(normalize(name, history.dir)) : undefined;
    // A file that belongs to a call which was never acknowledged may be half written.
    const owned = [...by.unknown, ...by.refused].some(({ token }) => name.includes(token));
    const excused =
      owned ||
      (text.trim() === "" && by.acknowledged.length === 0) ||
      (format === "lines" && !text.trim().includes("\n"));
    if (format && !excused && formatOf(text) !== "json" && formatOf(text) !== format) {
      return { damaged: { expected, observed: `${quote(name)} is no longer JSON: ${quote(text, 120)}`, calls } };
    }
  }
  return undefined;
}

/** What setup wrote and what the plan's files held, where no control's call removes it. */
function missingEarlier(history: History, features: Features, { kept }: Baseline): Assessment {
  const missing = [...kept].filter(([word]) => amount(features, word) === 0);
  const [word, source] = missing.find(([, from]) => from === "setup") ?? missing[0] ?? [];
  if (word === undefined) return {};
  const what = source === "setup" ? "What the setup calls wrote" : "What the plan's files held";
  const deviation = {
    expected: `${what} is still there, as in every control.`,
    observed: `${what} is gone: ${describeFeature(word)} is 0.`,
    calls: history.calls,
  };
  return source === "setup" ? { lost: deviation } : { damaged: deviation };
}
