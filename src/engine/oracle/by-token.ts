import { count, quote } from "../base/quote.js";
import type { Call } from "../model/history.js";
import type { Assessment, Deviation, Situation } from "./assess.js";
import type { Baseline, Step } from "./baseline.js";
import { lastReply } from "./standing.js";

/** Assesses a state in which each applied call shows its token. */
export function byToken(situation: Situation, baseline: Baseline): Assessment {
  const { calls, by, counts, whole } = situation;
  const { least, most } = baseline.shows;
  const shown = (call: Call): number => counts.get(call.n) ?? 0;
  const times = (call: Call): string =>
    `Its token shows ${count(shown(call), "time")}; after one call it shows ${count(most, "time")}.`;
  // Awkward text may be cut or split, so its token can show any number of times.
  const plain = calls.filter((call) => call.text === call.token);

  const twice = plain.find((call) => call.attempts.length > 1 && situation.retries > 0 && shown(call) > most);
  const odd = whole
    ? plain.find(
        (call) => call.attempts.length === 1 && (shown(call) > most || (shown(call) > 0 && shown(call) < least)),
      )
    : undefined;
  const half = whole
    ? by.unknown.find((call) => plain.includes(call) && shown(call) > 0 && shown(call) < least)
    : undefined;
  // An observer may list failed jobs as such, so only the full count is an effect.
  const refused = by.refused.find((call) => shown(call) >= least);
  const strange = half ?? (odd && !by.refused.includes(odd) ? odd : undefined);
  return {
    ...lossIn(situation, baseline),
    duplicated: twice && {
      expected: "The call and its retry take effect once.",
      observed: times(twice),
      calls: [twice],
    },
    damaged: strange && {
      expected: "Each call is applied whole and once, or not at all.",
      observed: `Call ${strange.n} is not. ${times(strange)}`,
      calls: [strange],
    },
    appliedThoughRefused: refused && {
      expected: "A call that is answered with an error changes nothing.",
      observed: `The reply was ${quote(lastReply(refused))}, and the call's token is in the state.`,
      calls: [refused],
    },
  };
}

function lossIn(situation: Situation, baseline: Baseline): Assessment {
  const { calls, by, counts } = situation;
  const has = (call: Call): boolean => (counts.get(call.n) ?? 0) > 0;
  const keepsAll =
    calls.length === 1 || baseline.series.every((steps) => steps.every((step, k) => step.present.size === k));
  const lost = keepsAll ? missingAny(by.acknowledged, has) : fewerThanInSeries(situation, baseline.series, has);
  if (!lost) return {};
  if (calls.length > 1 && baseline.series.length === 0)
    return { unsure: "There is no series of calls to compare the state with." };
  if (by.acknowledged.some((call) => call.witness && !has(call))) {
    return {
      unsure:
        "The observer no longer shows new writes, even one made alone; its list may be full. Observe by {{token}} instead.",
    };
  }
  if (baseline.lens.absent && lost.calls.some((call) => call.text !== call.token)) {
    return {
      unsure: "The observer finds nothing when it is asked with the awkward text, which may be its own syntax.",
    };
  }
  return { lost };
}

function missingAny(acknowledged: readonly Call[], has: (call: Call) => boolean): Deviation | undefined {
  const calls = acknowledged.filter((call) => !call.witness);
  const kept = calls.filter(has).length;
  if (kept === calls.length) return undefined;
  const expected =
    calls.length === 1
      ? "The acknowledged call is in the state, as in the control."
      : `All ${calls.length} are in the state, as in series.`;
  return { expected, observed: tally(calls.length, kept), calls };
}

function tally(acknowledged: number, kept: number): string {
  return `${count(acknowledged, "call")} ${acknowledged === 1 ? "was" : "were"} acknowledged; ${kept} ${kept === 1 ? "is" : "are"} in the state.`;
}

/** For a store that keeps only some writes, as where the last writer wins. */
function fewerThanInSeries(
  { calls, by, inOrder }: Situation,
  series: readonly Step[][],
  has: (call: Call) => boolean,
): Deviation | undefined {
  const acknowledged = by.acknowledged.length;
  const legal = series.flatMap((steps) => steps.slice(Math.min(acknowledged, steps.length - 1), calls.length + 1));
  const kept = calls.filter(has).length;
  const needed = Math.min(...legal.map((step) => step.present.size));
  const matches = (step: Step): boolean =>
    [...step.present].every((place) => calls[place] !== undefined && has(calls[place]));
  if (kept >= needed && (!inOrder || legal.some(matches))) return undefined;
  const observed =
    kept < needed
      ? tally(acknowledged, kept)
      : "The state holds an earlier call's write in place of the last acknowledged one.";
  return { expected: `The state keeps ${needed} of them, as in series.`, observed, calls: by.acknowledged };
}
