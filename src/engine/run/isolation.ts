// Whether the controls bear out a plan's claim that each trial has data of its own.
import { sameRun, sameTrial, TOKEN } from "../base/tokens.js";
import { eventsOf, type History, lastReply, observation } from "../model/history.js";
import type { Target } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { keepsSetup } from "../oracle/inference/durability.js";
import { agreedFeatures } from "../oracle/inference/samples.js";
import { amountIn, type Feature, type Measure, sameAmount } from "../oracle/measure.js";
import { afterOneCall, StateReader } from "../oracle/reader.js";
import { usesSlot } from "../plan/placeholders.js";

const DIR_ADVICE =
  "Point the target's data at {{dir}}, or for a database server put {{trial}} in the database's name or the keys' prefix. Or remove {{dir}} to test on real data.";
const NAME_ADVICE =
  "Check that the target reads the variable or argument that holds {{trial}}, and uses it for all its data: if not, these calls went to its real data.";

/** The label of what a neighbour reads. */
export const NEIGHBOUR_READING = "neighbour";
/** The label of what the isolation control reads once both its neighbours have come and gone. */
export const LAST_READING = "after-neighbours";

/** Whether a write outlasts a restart. `perhaps`: it only removes, which a restart that forgot everything would too. */
export type Lasting = "yes" | "perhaps" | "no";

export function lastingOf({ durability, samples, tokens, amounts }: Baseline): Lasting {
  if (durability?.durable) return "yes";
  const parts = tokens.length > 0 ? tokens : amounts.filter(({ role }) => role !== "unclear");
  return samples?.restarted && parts.length > 0 && parts.every(({ durable }) => durable) ? "perhaps" : "no";
}

/** Its trials cannot run at the same time. */
export function hasFixedPort({ command, url }: Target): boolean {
  return command !== undefined && url !== undefined && !usesSlot(url, "port");
}

/** Why a control shows that a plan which claims to be isolated is not, if it does. `baseline` is what `once` taught. */
export function leakIn(control: History, once: History, baseline: Baseline): string | undefined {
  const advice = baseline.external ? NAME_ADVICE : DIR_ADVICE;
  if (baseline.durability?.durable && !baseline.touchesDir && !baseline.external && !writesToApi(once))
    return `The plan is not isolated: the state survived a restart though nothing in {{dir}} changed. ${advice}`;
  if (seesOthers(control) || (control !== once && startsAhead(control, once, baseline)))
    return `The plan is not isolated: a fresh trial saw what an earlier one wrote. ${advice}`;
  return undefined;
}

/** The stand-in is the trial's own, and outlasts a restart. */
const writesToApi = (history: History): boolean => eventsOf(history, "upstream").some(({ write }) => write);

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

/** Where the claim about `{{trial}}` could not be tested, for the `reason` given. */
export function unproved(reason: string): string {
  return `The plan may not be isolated: the control that tests {{trial}} failed. ${reason} ${NAME_ADVICE}`;
}

const tokensIn = (measure: Measure | undefined): number =>
  [...(measure?.tokens.values() ?? [])].reduce((sum, counts) => sum + Math.max(0, counts.get(1) ?? 0), 0);

/**
 * Why the isolation control shows that data does not stay under its `{{trial}}`, if it does. Of its `neighbours`,
 * each under a name of its own, one read the state before the control's call and one after.
 */
export function leakToNeighbours(
  control: History,
  neighbours: readonly History[],
  once: History,
  lasting: Lasting,
): string | undefined {
  const reader = new StateReader([once, control]);
  const at = (history: History, state = afterOneCall(history)): Measure | undefined =>
    state && reader.measure(history, state);
  const labelled = (history: History, label: string): Measure | undefined => {
    const state = observation(history, label);
    return state && at(history, state);
  };
  const [first, effect, idle] = [at(once), at(control), labelled(once, "before-again")];
  // As readings of the control, they are held against its first.
  const [early, late] = neighbours.map((history) => {
    const state = observation(history, NEIGHBOUR_READING);
    return state && at(control, { ...state, parts: state.parts.map((source) => ({ ...source })) });
  });
  if (!first || !effect || !early || !late) return unproved("The state was not read.");

  const agreed = agreedFeatures({ once: first, firsts: [effect], idle });
  const moved = [...effect.amounts.keys()].filter((feature) => !idle?.amounts.has(feature));
  const shows = (feature: Feature): boolean =>
    sameAmount(amountIn(late, feature) - amountIn(early, feature), amountIn(effect, feature));
  // What both controls agree on is no accident, so one such amount is enough.
  if (tokensIn(late) > tokensIn(early) || agreed.some(shows) || (moved.length > 0 && moved.every(shows)))
    return `The plan is not isolated: a call made under one {{trial}} showed under another. ${NAME_ADVICE}`;

  const [kept, left] = [lasting === "no" ? first : labelled(once, "restarted"), labelled(control, LAST_READING)];
  const stored = agreed.filter((feature) => sameAmount(amountIn(kept, feature), amountIn(first, feature)));
  const isGone = (feature: Feature): boolean => !sameAmount(amountIn(left, feature), amountIn(effect, feature));
  const lostCall =
    tokensIn(kept) > 0 ? tokensIn(effect) > 0 && tokensIn(left) === 0 : stored.length > 0 && stored.every(isGone);
  const repeats = tokensIn(first) > 0 ? tokensIn(effect) > 0 : agreed.length > 0;
  if (lostCall || ((!repeats || lasting === "perhaps") && !keepsSetup(control, { reader, idle })))
    return "The plan is not isolated: what one trial had stored was gone after another had run. Check that the target, target.prepare and target.cleanup touch only what is under their {{trial}}.";
  return repeats || moved.length > 0
    ? undefined
    : unproved("Its call changed nothing, though the first control's did.");
}
