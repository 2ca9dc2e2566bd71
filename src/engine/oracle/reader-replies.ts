// A tool that changes nothing, raced with a write, must answer as it does before that write or after it.
import { without } from "../base/lists.js";
import { type Call, type History, lastReply, msBetween } from "../model/history.js";
import { isNumeral, type LabelledNumber, labelledNumbers, wordsOf } from "./words.js";

/** What a reply says, in no order. */
export interface Statement {
  /** Its words, and each number behind the word before it, as in "stock 495". */
  items: string[];
  /** How long the call took. */
  ms: number;
}

/** A count of queued calls, or of seconds, is below this in series. */
const SMALL = 10;

export function statementOf(history: History, call: Call | undefined): Statement {
  const attempt = call?.attempts[0];
  const text = call ? lastReply(call) : "";
  const items = [
    ...wordsOf(text, history.dir).filter((word) => !isNumeral(word)),
    ...labelledNumbers(text, history.dir).map(({ label, value }) => `${label} ${value}`),
  ];
  return { items, ms: msBetween(history, attempt?.seq, attempt?.reply?.seq) ?? 0 };
}

/** What all of these say. The rest is chance. */
export function commonTo([first, ...others]: readonly Statement[]): Statement {
  return others.reduce(
    ({ items, ms }, other) => ({ items: without(items, without(items, other.items)), ms: Math.max(ms, other.ms) }),
    first ?? { items: [], ms: 0 },
  );
}

/** `perhaps`: it does, but for numbers that may tell of its own wait, and not of the state. */
export function saysTheSame(now: Statement, inSeries: Statement, inOtherOrder: Statement): "yes" | "perhaps" | "no" {
  if (showsRecordOf(inOtherOrder, now, inSeries)) return "no";
  const lacking = without(inSeries.items, now.items);
  if (lacking.length === 0) return "yes";
  const added = without(now.items, inSeries.items).map(partsOf);
  const mayTellOfWait = ({ label, value }: LabelledNumber): boolean =>
    added.some((one) => {
      const hasGrown = value >= 0 && value < SMALL && one.value > value;
      const isWithinTime = value <= inSeries.ms + 1 && one.value <= now.ms + 1 && Math.min(value, one.value) >= 0;
      return one.label === label && (hasGrown || isWithinTime);
    });
  return lacking.map(partsOf).every(mayTellOfWait) ? "perhaps" : "no";
}

/** Whether `now` adds a call's token to `inSeries`, as `other` does. With a word of neither, it may say "pending". */
function showsRecordOf(other: Statement, now: Statement, inSeries: Statement): boolean {
  const added = without(now.items, inSeries.items).filter((item) => Number.isNaN(partsOf(item).value));
  return added.includes("§call§") && without(added, without(other.items, inSeries.items)).length === 0;
}

/** Of a word, the value is NaN. */
function partsOf(item: string): LabelledNumber {
  const [label = "", value] = item.split(" ");
  return { label, value: Number(value) };
}
