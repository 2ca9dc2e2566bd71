// `lost-write`, `damaged-state` and `garbled-text`, on a state that has grown large.
import { count, quote } from "../../base/quote.js";
import type { Violation } from "../../model/finding.js";
import { type Call, callsOf, eventsOf, filesAt, framesOf, lastReply, observation } from "../../model/history.js";
import { type Gap, GROWING, GROWN, GROWN_RESTARTED, gapIn, shownAt } from "../../oracle/stores/large-state.js";
import { garbledIn, isPadded } from "../../oracle/stores/padding.js";
import type { Evidence } from "../evidence.js";
import { stateCause } from "../mismatches.js";

const BASIS = "Practice: an agent takes a list for the whole, and what it does not see it makes again.";
const BOUNDED = 'If it is meant to keep only so many, set expect.model to "bounded".';

type Missing = Extract<Gap, { kind: "missing" }>;

function gapsOf({ history, baseline }: Evidence): Array<Gap | undefined> {
  return [GROWN, GROWN_RESTARTED].map((label) => {
    const state = observation(history, label);
    return state && gapIn(history, state, baseline);
  });
}

/** Whether no file has the call. A file that cannot be decoded may have any, and a log is not the data. */
function isInNoFile({ history, baseline }: Evidence, { n }: Call): boolean {
  const files = filesAt(history, GROWN) ?? [];
  const hasDocument = baseline.changedFiles.some(({ appended, calls }) => !appended && calls.length > 0);
  const isLog = (name: string): boolean =>
    hasDocument && baseline.changedFiles.some((file) => file.name === name && file.appended);
  return (
    files.some(({ calls }) => calls.length > 0) &&
    files.every(({ name, form, calls }) => form !== "opaque" && (isLog(name) || !calls.includes(n)))
  );
}

/** Whether no limit on its size explains what the state lacks. */
function fitsNoBound({ history, baseline }: Evidence, { acknowledged, missing, state }: Missing): boolean {
  const first = acknowledged.indexOf(missing[0] as Call);
  const isOneStretch = missing.every((call, index) => acknowledged[first + index] === call);
  const keptAfter = acknowledged.length - first - missing.length;
  // The oldest are pushed out, or the newest are not let in.
  if (isOneStretch && (first === 0 || keptAfter === 0)) return false;
  // Each new call takes the place of the one before.
  if (isOneStretch && keptAfter === 1) return true;
  // A cache may evict any, but only once it is full: then the number that it holds stops rising, or it has been emptied.
  const earlier = observation(history, GROWING);
  const kept = earlier && shownAt(history, earlier, baseline);
  const isRising = kept !== undefined && shownAt(history, state, baseline).length > kept.length;
  return isRising && missing.length < acknowledged.length / 10;
}

export function lossesInGrowth(evidence: Evidence): Violation[] {
  const [live, restarted] = gapsOf(evidence).map((gap) => (gap?.kind === "missing" ? gap : undefined));
  const gap = live ?? restarted;
  if (!gap) return [];
  const { acknowledged, missing, state } = gap;
  const shown = acknowledged.length - missing.length;
  const base = {
    cause: stateCause(evidence),
    basis: BASIS,
    observed: `${count(acknowledged.length, "call")} were acknowledged; ${live ? "" : "after a restart "}${shown} ${shown === 1 ? "shows" : "show"}.`,
    events: [...framesOf(missing.slice(0, 1)), state.seq],
  };
  const dropped = missing.filter((call) => isInNoFile(evidence, call));
  if (dropped.length === 0 && state.by !== "files")
    return [
      {
        ...base,
        level: "warning",
        summary: "A long list stops short, and does not say so.",
        expected: "The reply lists all, or differs from that of a short list by a total, a cursor, a flag or a remark.",
        fix: `Return the total, or a cursor for the rest. ${BOUNDED}`,
      },
    ];
  const isLoss = fitsNoBound(evidence, gap);
  const [call = missing[0] as Call] = dropped;
  return [
    {
      ...base,
      level: isLoss ? "error" : "warning",
      extent: "stored-data",
      summary: isLoss
        ? "Acknowledged writes are lost once the state is large."
        : "Past a certain size, acknowledged writes are dropped with no word.",
      expected: "A write is stored, or its reply says that it was not.",
      observed: `${base.observed} Call ${call.n} was answered with ${quote(lastReply(call), 80)}, and no file has it.`,
      fix: `Look for an id that repeats, a file that is read only in part, or a limit that is not reported. ${BOUNDED}`,
    },
  ];
}

/** A reader may refuse on purpose to return so much, so this is a warning. */
export function damageInGrowth(evidence: Evidence): Violation[] {
  const gap = gapsOf(evidence).find((one) => one?.kind === "unreadable");
  if (gap?.kind !== "unreadable") return [];
  return [
    {
      level: "warning",
      cause: stateCause(evidence),
      summary: "The state cannot be read once it is large.",
      expected: "The state can be read, whole or by the page.",
      observed: `After ${count(gap.acknowledged.length, "acknowledged call")}, reading it fails: ${quote(gap.error)}`,
      basis: "Practice: stores grow, and a reader that fails then leaves the agent no way to its data.",
      fix: "Return a page and a cursor. If the reader refuses on purpose, observe by {{token}} instead.",
      events: [gap.state.seq],
    },
  ];
}

export function garbledInGrowth(evidence: Evidence): Violation[] {
  const { history } = evidence;
  const calls = callsOf(history).filter(({ text }) => isPadded(text));
  if (calls.length === 0) return [];
  const texts = [
    ...eventsOf(history, "state").flatMap(({ parts, seq }) => parts.map(({ text }) => ({ text, events: [seq] }))),
    ...calls.map((call) => ({ text: lastReply(call), events: framesOf([call]) })),
  ];
  for (const { text, events } of texts) {
    const seen = garbledIn(text);
    if (seen === undefined) continue;
    return [
      {
        level: "error",
        cause: stateCause(evidence),
        summary: "Long multi-byte text comes back with characters destroyed.",
        expected: 'The text is "漢🙂" over and over, as it was sent.',
        observed: `Among ${count(Buffer.byteLength(text), "byte")} it has ${quote(seen, 40)}.`,
        basis:
          "Specification (transports): messages are UTF-8, and a pipe, a socket or a file is read in chunks of any size.",
        fix: "Decode as a stream (setEncoding, StringDecoder, an incremental decoder), or join the chunks as bytes and then decode.",
        events,
      },
    ];
  }
  return [];
}
