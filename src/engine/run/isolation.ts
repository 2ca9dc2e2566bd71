import { sameRun, sameTrial, TOKEN } from "../base/tokens.js";
import { eventsOf, type History, observation } from "../model/history.js";
import type { Baseline, Controls } from "../oracle/baseline.js";
import { changeIn } from "../oracle/effect.js";
import { amount, sameAmount } from "../oracle/features.js";
import { read } from "../oracle/reading.js";

const ADVICE = "Point the target's data at {{dir}}, or remove {{dir}} to test on real data.";

/** Why the controls show that a plan which claims to be isolated is not, if they do. */
export function leakIn(controls: Controls, baseline: Baseline): string | undefined {
  const { once, ...later } = controls;
  if (!once) return undefined;
  if (baseline.durable && once.changedDirOnExit === false) {
    return `The plan is not isolated: the state survived a restart though nothing in {{dir}} changed. ${ADVICE}`;
  }
  const all = [once, ...Object.values(later)];
  if (all.some(seesOthers) || all.slice(1).some((history) => startsAhead(history, once, baseline))) {
    return `The plan is not isolated: a fresh trial saw what an earlier one wrote. ${ADVICE}`;
  }
  return undefined;
}

function seesOthers(history: History): boolean {
  const own = history.calls[0]?.token;
  const seen = eventsOf(history, "state").flatMap(({ parts }) =>
    parts.flatMap(({ name, text }) => `${name} ${text}`.match(TOKEN) ?? []),
  );
  return own !== undefined && seen.some((token) => sameRun(token, own) && !sameTrial(token, own));
}

/** With no token to go by: a later control begins where the first one ended. */
function startsAhead(later: History, once: History, { lens, by }: Baseline): boolean {
  const [first, second] = [once, later].map((history) => {
    const before = observation(history, "before");
    return before && read(history, before, lens).features;
  });
  const change = [...(changeIn(once, undefined, lens) ?? [])];
  if (by === "token" || !first || !second || change.length === 0) return false;
  return change.every(([feature, value]) => sameAmount(amount(second, feature), amount(first, feature) + value));
}
