import { sameRun, sameTrial, TOKEN } from "../base/tokens.js";
import { eventsOf, type History, lastReply, observation } from "../model/history.js";
import type { Baseline } from "../oracle/baseline.js";
import { amountIn, sameAmount } from "../oracle/measure.js";

const ADVICE = "Point the target's data at {{dir}}, or remove {{dir}} to test on real data.";

/** Why a control shows that a plan which claims to be isolated is not, if it does. `baseline` is what `once` taught. */
export function leakIn(control: History, once: History, baseline: Baseline): string | undefined {
  if (baseline.durability?.durable && !baseline.touchesDir)
    return `The plan is not isolated: the state survived a restart though nothing in {{dir}} changed. ${ADVICE}`;
  if (seesOthers(control) || (control !== once && startsAhead(control, once, baseline)))
    return `The plan is not isolated: a fresh trial saw what an earlier one wrote. ${ADVICE}`;
  return undefined;
}

/** In a reading, or in the reply of a call that reads what setup wrote. */
function seesOthers(history: History): boolean {
  const own = history.calls[0]?.token;
  const states = eventsOf(history, "state");
  const sources = [states[0], states.at(-1)].flatMap((state) => state?.parts ?? []);
  const texts = [...sources.flatMap(({ name, text }) => [name, text]), ...history.calls.map(lastReply)];
  const seen = texts.flatMap((text) => text.match(TOKEN) ?? []);
  return own !== undefined && seen.some((token) => sameRun(token, own) && !sameTrial(token, own));
}

/** With no token to go by: a later control begins where the first one ended. */
function startsAhead(later: History, once: History, { samples, tokens, amounts }: Baseline): boolean {
  const before = observation(later, "before");
  const moved = amounts.filter(({ role }) => role !== "unclear").map(({ feature }) => feature);
  if (!samples || !before || tokens.length > 0 || moved.length === 0) return false;
  // As a reading of `once`, it is held against that trial's first.
  const ahead = samples.reader.measure(once, { ...before, parts: before.parts.map((source) => ({ ...source })) });
  return moved.every((feature) => sameAmount(amountIn(ahead, feature), amountIn(samples.once, feature)));
}
