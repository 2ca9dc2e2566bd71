// Holds each part that shows tokens to its model.
import { count, quote } from "../../base/quote.js";
import { type Call, lastReply } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { accumulates, expectedAmount } from "../inference/growth.js";
import { countIn, type TokenPart } from "../inference/token-parts.js";
import { amountIn, sameAmount } from "../measure.js";
import type { Mismatch } from "./mismatch.js";
import { precedes, type Situation } from "./situation.js";

/** The parts that can be judged in this situation, and how often each shows a call. */
export interface TokenView {
  parts: TokenPart[];
  shows(part: TokenPart, call: Call): number;
}

export function tokenViewOf({ baseline, measure, restarted }: Situation): TokenView {
  const { samples } = baseline;
  const places = [...measure.tokens.keys()];
  const known = new Set(samples?.all.flatMap(({ tokens }) => [...tokens.keys()]));
  // The target may show a record under a heading that no control had. In the files, such a place is a stray copy.
  const unseen = samples?.reader.byFiles ? [] : places.filter((place) => !known.has(place));
  return {
    parts: baseline.tokens.filter(({ durable }) => durable || !restarted),
    shows(part, call) {
      const own = countIn(measure, part.places, call.n);
      if (call.text === call.token) return own || Math.min(part.least, countIn(measure, unseen, call.n) * part.least);
      // Awkward text may be cut, split or laid out in another way.
      const near = places.filter(({ source }) => source === part.source || part.ownFile);
      return own > 0 || countIn(measure, near, call.n) > 0 ? part.least : 0;
    },
  };
}

/** Whether a part shows this call if it was applied: it keeps them all, or too few came later to push it out. */
export function wouldHold({ keeps, retention }: TokenPart, call: Call, { calls }: Situation): boolean {
  if (keeps >= calls.length) return true;
  return retention === "newest" && calls.filter((other) => other !== call && !precedes(other, call)).length < keeps;
}

/** A file that is only added to, and that took a repeat which the data did not, is a log of requests. */
export function logsRequests({ appendOnly, repeats }: TokenPart, { tokens, amounts }: Baseline): boolean {
  const heldOnce =
    tokens.some((other) => other.repeats === false) ||
    amounts.some((one) => !one.appendOnly && one.again === 0 && (one.role === "data" || accumulates(one.growth)));
  return appendOnly && repeats !== false && heldOnce;
}

const were = (amount: number): string => `${count(amount, "call")} ${amount === 1 ? "was" : "were"} acknowledged`;

/** `unfinished`: the calls whose records say that they are. */
export function compareTokens(situation: Situation, view: TokenView, unfinished: readonly Call[]): Mismatch[] {
  const repeated = view.parts.flatMap((part) => repeatIn(part, situation, view) ?? []);
  // In a part of bounded size, the extra copies of a duplicate rightly push earlier calls out.
  const crowded = (part: TokenPart): boolean =>
    part.keeps < Number.POSITIVE_INFINITY && repeated.some(({ parts }) => parts.includes(part.name));
  return [
    ...view.parts.flatMap((part) => (crowded(part) ? [] : (lossIn(part, situation, view) ?? []))),
    ...repeated,
    ...view.parts.flatMap((part) => excessIn(part, situation, view) ?? []),
    ...[...situation.unknown, ...situation.refused].flatMap(
      (call) => unacknowledged(call, situation, view, unfinished.includes(call)) ?? [],
    ),
  ];
}

/** The acknowledged calls that a part should hold and does not. */
function missingFrom(part: TokenPart, situation: Situation, { shows }: TokenView): Call[] {
  const { calls, acknowledged } = situation;
  const absent = acknowledged.filter((call) => !call.probeCall && shows(part, call) < part.least);
  if (part.keeps >= calls.length) return absent;
  const present = calls.filter((call) => shows(part, call) > 0);
  // Calls may share their slots, so where some were not applied, fewer slots may be filled.
  const needed = acknowledged.length < calls.length && part.retention !== "newest" ? 1 : part.keeps;
  const whole = present.filter((call) => shows(part, call) >= part.least);
  if (whole.length < Math.min(needed, acknowledged.length)) return absent;
  if (part.retention !== "newest") return [];
  const applied = [...new Set([...acknowledged, ...present])];
  // A call that was killed has no reply to say that it came first, but a reading may have shown it.
  const cameFirst = (other: Call, call: Call): boolean =>
    precedes(other, call) || countIn(situation.measureBefore(call, other), part.places, other.n) > 0;
  return absent.filter(
    (call) => applied.filter((other) => other !== call && !cameFirst(other, call)).length < part.keeps,
  );
}

function lossIn(part: TokenPart, situation: Situation, view: TokenView): Mismatch | undefined {
  const missing = missingFrom(part, situation, view);
  if (missing.length === 0) return undefined;
  const { stored, forced } = situation;
  const acknowledged = situation.acknowledged.filter((call) => !call.probeCall);
  const kept = acknowledged.filter((call) => view.shows(part, call) >= part.least).length;
  const where = view.parts.length > 1 ? quote(part.name) : "the state";
  const keepsAll = part.keeps >= acknowledged.length;
  const heldElsewhere = view.parts.some(
    (other) => other.source !== part.source && missing.every((call) => view.shows(other, call) >= other.least),
  );
  // A log may be written a moment after the reply, or not at all on a full disk.
  const mayBeLog =
    part.appendOnly && forced && heldElsewhere && missing.length === 1 && missing[0] === acknowledged.at(-1);
  return {
    kind: "lost",
    expected: !keepsAll
      ? `${part.keeps === 1 ? "The last one is" : `${part.keeps} of them are`} in ${where}, as in series.`
      : acknowledged.length === 1
        ? `The acknowledged call is in ${where}, as in the control.`
        : `All ${acknowledged.length} are in ${where}${part.retention === "all" ? ", as in series" : ""}.`,
    observed:
      keepsAll || kept < part.keeps
        ? `${were(acknowledged.length)}; ${kept} ${kept === 1 ? "is" : "are"} in ${where}.`
        : "It holds an earlier call's write in place of the last acknowledged one.",
    calls: acknowledged,
    parts: [part.name],
    extent:
      missing.some((call) => stored.includes(call)) && (keepsAll || kept === 0)
        ? "stored-data"
        : kept === 0 && acknowledged.length > 1
          ? "all-writes"
          : "recent-writes",
    twoReadings: mayBeLog,
    blocksPass: mayBeLog && !logsRequests(part, situation.baseline),
  };
}

function repeatIn(part: TokenPart, situation: Situation, view: TokenView): Mismatch | undefined {
  const call = situation.calls.find((one) => view.shows(part, one) > part.most);
  if (!call) return undefined;
  const times = `Its token shows ${count(view.shows(part, call), "time")}${view.parts.length > 1 ? ` in ${quote(part.name)}` : ""}; after one call it shows ${count(part.most, "time")}.`;
  // In the files, a part that repeats beside one that does not may be a log of requests or a leftover copy.
  const holdingOnce = view.parts.filter((other) => {
    const couldRepeat = other.source !== part.source || other.keeps > 1 || other.retention === "unknown";
    return couldRepeat && view.shows(other, call) > 0 && view.shows(other, call) <= other.most;
  });
  const hasRepeat = (source: string): boolean =>
    view.parts.some((other) => other.source === source && view.shows(other, call) > other.most);
  const isLog = logsRequests(part, situation.baseline);
  const shared = {
    calls: [call],
    parts: [part.name],
    twoReadings: situation.baseline.samples?.reader.byFiles && (holdingOnce.length > 0 || isLog),
    // Within one file, only a part that the controls show to take repeats which another does not is likely a log.
    blocksPass: !isLog && holdingOnce.every(({ source, repeats }) => hasRepeat(source) && repeats === part.repeats),
  };
  return situation.attemptsOf(call) > 1
    ? { ...shared, kind: "duplicated", expected: "The call and its retry take effect once.", observed: times }
    : {
        ...shared,
        kind: "damaged",
        extent: "recent-writes",
        expected: "Each call is applied whole and once, or not at all.",
        observed: `Call ${call.n} is not. ${times}`,
      };
}

/** Two records where each call replaces the one before: both calls found none, and both made one. */
function excessIn(part: TokenPart, { acknowledged, baseline }: Situation, { shows }: TokenView): Mismatch | undefined {
  const present = acknowledged.filter((call) => shows(part, call) > 0);
  if (part.keeps !== 1 || !["newest", "oldest"].includes(part.retention) || present.length < 2) return undefined;
  return {
    kind: "damaged",
    expected: `${quote(part.name)} holds one call's write, as it does after any number in series.`,
    observed: `It holds those of ${count(present.length, "call")}.`,
    calls: present,
    parts: [part.name],
    extent: "recent-writes",
    twoReadings: baseline.samples?.reader.byFiles && part.ownFile,
  };
}

/** Whether the totals that are data show these calls and no more. */
function addsUpTo(calls: readonly Call[], { baseline, measure }: Situation): boolean {
  const numbers = calls.map(({ n }) => n);
  return baseline.amounts.every(({ feature, growth, role, inPlace }) => {
    const due = role === "data" && inPlace ? expectedAmount(growth, numbers, undefined) : undefined;
    return due === undefined || sameAmount(amountIn(measure, feature), due);
  });
}

/** A call that was refused, or never answered, may be absent; the unanswered one may also be whole. */
function unacknowledged(
  call: Call,
  situation: Situation,
  { parts, shows }: TokenView,
  saysSo: boolean,
): Mismatch | undefined {
  const holding = parts.filter((part) => shows(part, call) > 0);
  const lacking = parts.filter((part) => wouldHold(part, call, situation) && shows(part, call) < part.least);
  const isRefused = situation.refused.includes(call);
  const byFiles = situation.baseline.samples?.reader.byFiles ?? false;
  const [held] = holding;
  if (!held || (isRefused && holding.every(({ appendOnly }) => appendOnly) && holding.length < parts.length))
    return undefined;
  const names = holding.map(({ name }) => name);
  const [absent] = lacking;
  if (!absent) {
    if (!isRefused) return undefined;
    const observed = `The reply was ${quote(lastReply(call))}, and the call's token is in the state.`;
    const expected = "A call that is answered with an error changes nothing.";
    return { kind: "appliedThoughRefused", expected, observed, calls: [call], parts: names };
  }
  // Across files, the target may pass over what an unfinished call left. Within one, a part that logs repeats is a log.
  const isTorn = (part: TokenPart): boolean =>
    !part.ownFile &&
    !part.appendOnly &&
    lacking.some((other) => other.source === part.source && Boolean(other.repeats) === Boolean(part.repeats));
  const others = situation.calls.filter((other) => shows(absent, other) > 0 || situation.acknowledged.includes(other));
  // A file of its own, or a line in what may be a log. If the target takes it for the finished call, the retry shows that.
  const isStray =
    holding.every((part) => part.ownFile || (part.appendOnly && part.repeats !== false && !lacking.includes(part))) &&
    addsUpTo(others, situation);
  // What keeps only the newest calls may be a note of the latest, made once the write is done.
  const isRecent = lacking.every(({ keeps }) => keeps < Number.POSITIVE_INFINITY);
  return {
    kind: "damaged",
    expected: "Each call is applied whole, or not at all.",
    observed:
      held === absent
        ? `Call ${call.n} is half applied: its token shows ${count(shows(held, call), "time")}, and after a whole call ${held.least}.`
        : `Call ${call.n} is half applied: ${quote(held.name)} shows it, and ${held.name === absent.name ? "another place in it" : quote(absent.name)} does not.`,
    calls: [call],
    parts: names,
    extent: "recent-writes",
    // An observer may list a failed job as such.
    twoReadings: isRefused || saysSo || isRecent || (byFiles && !holding.some(isTorn)),
    blocksPass: !isRefused && !isStray,
  };
}
