import { quote } from "../base/quote.js";
import {
  type Call,
  callsOf,
  eventsOf,
  type History,
  isPlain,
  type Observation,
  observation,
  wasKilledInFirstStart,
} from "../model/history.js";
import type { Baseline } from "./baseline.js";
import { compareAmounts } from "./comparison/amounts.js";
import { whyExtraIsUnsure } from "./comparison/further-entries.js";
import { halfRecords, markedUnfinished } from "./comparison/half-records.js";
import { brokenDocument, brokenLine, earlierDataLost, observerError, unreadable } from "./comparison/integrity.js";
import type { Mismatch } from "./comparison/mismatch.js";
import { compareWithOrders } from "./comparison/orders.js";
import { compareRecords } from "./comparison/records.js";
import { type Situation, situationOf } from "./comparison/situation.js";
import { compareTokens, type TokenView, tokenViewOf } from "./comparison/tokens.js";
import { settledReadings } from "./reader.js";
import { ordersFor, pairOf } from "./serial-orders.js";
import { wasCutOffBetweenWrites } from "./upstream/needs.js";

/** The label of a reading after a retry that may rightly have set a value back, and so added to a history of changes. */
export const SET_AGAIN = "set-again";

/** A state held against the models. With no mismatch and no doubt, it is one that the calls could have made. */
export interface Assessment {
  mismatches: Mismatch[];
  /** Why it can be called neither right nor wrong. */
  unsure?: string;
  /** The calls that took effect, as far as the state shows. */
  applied: Call[];
  /** The observer answered with an error that no control had. */
  unread?: boolean;
}

export interface AssessedState {
  state: Observation & { seq: number };
  assessment: Assessment;
}

/** Whether waiting could still put it right: a write may be late, but a second effect is not undone. */
export function mayBeLate({ mismatches, unsure }: Assessment): boolean {
  const isOpen = ({ kind, twoReadings, blocksPass }: Mismatch): boolean =>
    (kind === "lost" || kind === "damaged" || kind === "anomaly") && (!twoReadings || Boolean(blocksPass));
  return unsure !== undefined || mismatches.some(isOpen);
}

/** The readings that a trial offers for judgement, each held against the models. */
export function assessAll(history: History, baseline: Baseline): AssessedState[] {
  const judged = settledReadings(history).filter((state) => state.judged);
  return judged.map((state) => ({ state, assessment: assess(history, state, baseline) }));
}

/**
 * Whether every call of a control was acknowledged, and every state that it offers is one that the models allow.
 * With `orInDoubt`, one that may be so will do.
 */
export function isExplained(history: History, baseline: Baseline, orInDoubt: boolean = false): boolean {
  const fits = ({ mismatches, unsure }: Assessment): boolean =>
    !unsure && mismatches.every(({ twoReadings }) => orInDoubt && twoReadings);
  return (
    !history.ended &&
    callsOf(history).every((call) => baseline.replies.outcomeOf(call, history.dir) === "acknowledged") &&
    assessAll(history, baseline).every(({ assessment }) => fits(assessment))
  );
}

export function assess(history: History, state: Observation, baseline: Baseline): Assessment {
  const { samples } = baseline;
  if (!samples || !baseline.visible) return { mismatches: [], applied: [] };
  const situation = situationOf(history, state, baseline, samples.reader.measure(history, state));
  const applied = situation.acknowledged;
  if (situation.restarted && baseline.durability?.durable === false) return { mismatches: [], applied };
  const asksAwkwardly = state.parts.some(({ n }) => n !== undefined) && !situation.calls.every(isPlain);

  const error = observerError(history, state, baseline);
  if (error !== undefined) {
    if (isStillUnmade(history, situation)) return { mismatches: [], applied };
    // On real data a reader may be busy or limit its rate, unless we did something to the target's files.
    const excused = asksAwkwardly || (!baseline.isolated && !situation.restarted);
    if (excused) return { mismatches: [], applied, unread: true, unsure: `The observer failed: ${quote(error)}` };
    return { mismatches: [unreadable(error, situation)], applied, unread: true };
  }
  const broken = brokenDocument(history, state, situation, samples) ?? brokenLine(history, state, situation, samples);
  // Where the two are still equal, neither has fallen behind the other.
  const textOf = (file: string): string | undefined => state.parts.find(({ name }) => name === file)?.text;
  const mirrors = samples.sources.mirrors.filter(([one, other]) => textOf(one) !== textOf(other));
  if (broken && !mirrors.flat().includes(broken.parts[0] ?? "")) return { mismatches: [broken], applied };

  if (pairOf(history).length > 0) {
    const orders = ordersFor(history, baseline);
    return { mismatches: (orders && compareWithOrders(history, state, orders)) ?? [], applied };
  }

  const view = tokenViewOf(situation);
  const byTokens = compareTokens(situation, view, markedUnfinished(history, state, situation, samples.reader));
  const repeats = byTokens.filter(({ kind }) => kind === "duplicated");
  if (state.label === SET_AGAIN && repeats.length > 0)
    return { mismatches: repeats.map((one) => ({ ...one, twoReadings: true, blocksPass: false })), applied };
  const lost = byTokens.some(({ kind }) => kind === "lost");
  const isExtra = byTokens.some(({ kind, twoReadings }) => kind === "damaged" && !twoReadings);
  const unsure = lost
    ? whyLossIsUnsure(situation, view, asksAwkwardly)
    : isExtra && situation.calls.every(isPlain)
      ? whyExtraIsUnsure(situation, view, samples)
      : undefined;
  if (unsure) return { mismatches: [], applied, unsure };

  // Where tokens already show what is wrong, the amounts of the same records would only say it again.
  const certain = byTokens.filter(({ twoReadings, kind }) => !twoReadings && kind !== "appliedThoughRefused");
  const amounts = compareAmounts(situation, view);
  const isCounted = situation.calls.every(isPlain) && !mayBeHalfSetUp(history, situation, samples.reader.byFiles);
  const mismatches = [
    ...byTokens,
    ...(certain.length > 0 ? [] : compareRecords(history, state, samples.reader, baseline.recordRules, applied)),
    ...(certain.length > 0 ? [] : halfRecords(history, state, situation, samples.reader)),
    ...(certain.length > 0 || !isCounted ? [] : amounts.mismatches),
  ];
  // In a store of bounded size, the extra copies of a duplicate rightly push earlier entries out.
  const earlier = mismatches.some(({ kind }) => kind === "duplicated")
    ? undefined
    : earlierDataLost(history, situation, samples);
  // Two requests to an API cannot be made one step, so a call that was cut off between them is rightly half applied.
  const isCutOff = wasCutOffBetweenWrites(history, baseline.api);
  return {
    mismatches: excuseCopies(
      [
        ...mismatches.filter(({ kind }) => !isCutOff || kind !== "damaged"),
        ...[broken, earlier].filter((one) => one !== undefined),
      ],
      situation.forced ? mirrors : [],
    ),
    unsure: certain.length > 0 ? undefined : (amounts.unsure ?? moreThanInSeries(situation, history)),
    applied: amounts.applied,
  };
}

/** An observer that fails until the first write may fail in another way on a store that is half made. The next call tells. */
function isStillUnmade(history: History, { acknowledged }: Situation): boolean {
  const wasCutShort = eventsOf(history, "paused").some(({ phase }) => phase?.startsWith("first-"));
  const failedBefore = observation(history, "before")?.parts.some(({ failed }) => failed) ?? false;
  return wasCutShort && failedBefore && acknowledged.length === 0;
}

/**
 * A first call may set the store up in a step of its own, so what a kill in it left is counted only after the next
 * call. In the files, a store that the first start left half made is no zero to count from.
 */
function mayBeHalfSetUp(history: History, { calls, attemptsOf }: Situation, byFiles: boolean): boolean {
  const inFirstCall = eventsOf(history, "paused").some(({ phase }) => phase === "first-call");
  const isOnlyAttempt = calls.reduce((sum, call) => sum + attemptsOf(call), 0) === 1;
  return (inFirstCall && isOnlyAttempt) || (byFiles && wasKilledInFirstStart(history));
}

/** Of two equal files, one may be a backup, which a kill can leave behind or cut short while the other is right. */
function excuseCopies(mismatches: Mismatch[], mirrors: ReadonlyArray<readonly string[]>): Mismatch[] {
  const isIn = ({ parts }: Mismatch, file: string): boolean =>
    parts.some((part) => part === file || part.startsWith(`${file}:`));
  const spoilt = mirrors.flatMap((files) => {
    const wrong = files.filter((file) => mismatches.some((one) => isIn(one, file)));
    return wrong.length < files.length ? wrong : [];
  });
  return mismatches.map((one) =>
    spoilt.some((file) => isIn(one, file)) ? { ...one, twoReadings: true, blocksPass: false } : one,
  );
}

function whyLossIsUnsure(
  { acknowledged, calls, baseline }: Situation,
  view: TokenView,
  asksAwkwardly: boolean,
): string | undefined {
  if (asksAwkwardly)
    return "The observer finds nothing when it is asked with the awkward text, which may be its own syntax.";
  if (calls.length > 1 && view.parts.some(({ retention }) => retention === "unknown"))
    return "There is no series of calls to compare the state with.";
  const probe = acknowledged.find((call) => call.probeCall);
  const isFull = probe && view.parts.some((part) => view.shows(part, probe) === 0);
  const isPage =
    !baseline.isolated && view.parts.some(({ retention }) => retention === "gaps" || retention === "irregular");
  if (isFull || isPage)
    return "The observer does not show every new write, even one made alone; its list may be full. Observe by {{token}} instead.";
  return undefined;
}

/** Which order of calls that differ would have let them all succeed is more than two series can tell. */
function moreThanInSeries({ acknowledged, baseline }: Situation, history: History): string | undefined {
  const series = baseline.samples?.series ?? [];
  const most = Math.max(...series.map(({ length }) => length));
  const isScarce =
    series.length > 0 && baseline.repeatable < Number.POSITIVE_INFINITY && history.label.fault !== undefined;
  if (!isScarce || baseline.runsOut || acknowledged.length <= most || eventsOf(history, "exit").length > 1)
    return undefined;
  return `${acknowledged.length} calls were acknowledged, and in series only ${most}. Check that the target may accept them all, and make each call in series succeed.`;
}
