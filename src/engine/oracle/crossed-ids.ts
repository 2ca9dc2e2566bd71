// Which words of a reply the series shows to be the id of the caller's own record, and the replies that give another's.
import { type Call, callsOf, eventsOf, type History, type Observation } from "../model/history.js";
import type { Baseline } from "./baseline.js";
import { type Crossing, isOwnTool, slotsInReply } from "./crossed-tokens.js";
import { ignoreMatcher } from "./ignore.js";
import { namesOf } from "./path.js";
import type { StateReader } from "./reader.js";
import { type Slotted, slotsOf, wordsAt } from "./slots.js";
import { isNumeral } from "./words.js";

/** Fewer calls than this can agree by chance. */
const LEAST_EXAMPLES = 3;

/** A slot of the reply and one of the record that held the same word for each call, and another for every call. */
interface Link {
  reply: string;
  record: string;
  /** As `observe.ignore` would name it. */
  field: string;
  /** It went up by one under another name than the record's, as a count of the records does too. */
  mayCount: boolean;
}

export interface CrossedId extends Crossing {
  own: string;
  field: string;
  /** It may be how many records there were by the time of the reply. */
  mayBeCount: boolean;
}

/** For each call, the words of the new records, lines and files that hold its token and no other. */
function recordsIn(history: History, state: Observation, reader: StateReader): Map<Call, Slotted[]> {
  const calls = callsOf(history);
  const isIgnored = ignoreMatcher(history.scenario?.observe?.ignore);
  const found = new Map<Call, Slotted[]>();
  const add = (words: Slotted[]): void => {
    const [owner, second] = calls.filter(({ token }) => words.some(({ word }) => word === token));
    const kept = words.filter(({ label }) => !isIgnored([`.${label}`]));
    if (owner && !second) found.set(owner, [...(found.get(owner) ?? []), ...kept]);
  };
  for (const { name, changes } of reader.changes(history, state)) {
    for (const change of changes) {
      if (change.kind === "value" || change.sign < 0) continue;
      const isFile = change.kind === "key" && namesOf(change.path).field === "";
      const key = change.kind === "key" ? (change.path.at(-1)?.slice(1) ?? "") : "";
      const content = isFile ? state.parts.find((part) => part.name === name)?.text : change.record;
      add([...slotsOf(key, ["§key"]), ...slotsOf(content)]);
    }
  }
  return found;
}

function learnLinks(series: History, reader: StateReader): Link[] {
  const last = eventsOf(series, "state").at(-1);
  const examples = [...(last ? recordsIn(series, last, reader) : [])]
    .sort(([a], [b]) => a.n - b.n)
    .flatMap(([{ attempts }, record]) => attempts.map((attempt) => ({ reply: slotsInReply(attempt), record })));
  const distinct = (all: Slotted[]): Slotted[] => [
    ...new Map(all.flatMap((one) => (one.isToken ? [] : [[one.slot, one] as const]))).values(),
  ];
  return distinct(examples.flatMap(({ reply }) => reply)).flatMap((told) => {
    // A random id with no digit in it is not seen.
    const telling = examples.filter(({ reply }) => wordsAt(reply, told.slot).length > 0);
    const words = telling.flatMap(({ reply }) => wordsAt(reply, told.slot));
    if (words.length < LEAST_EXAMPLES || words.length !== telling.length || new Set(words).size < words.length)
      return [];
    const steps = words.every(isNumeral)
      ? words.slice(1).map((word, index) => Number(word) - Number(words[index]))
      : [];
    const counts = steps.length > 0 && steps.every((step) => step === 1);
    // Any other number that moves steadily is a running total, which a reply may read later than its record did.
    if (!counts && steps.length > 0 && steps.every((step) => Math.abs(step - (steps[0] ?? 0)) < 1e-6)) return [];
    return distinct(telling[0]?.record ?? [])
      .filter(({ slot }) => telling.every(({ record }, index) => wordsAt(record, slot).includes(words[index] ?? "")))
      .map(({ slot, label }) => ({
        reply: told.slot,
        record: slot,
        field: label,
        mayCount: counts && label !== told.label,
      }));
  });
}

/** Held against `state`, the first reading after the replies. */
export function crossedIds(
  history: History,
  state: Observation,
  series: History | undefined,
  { samples }: Baseline,
): CrossedId[] {
  const all = series && samples ? learnLinks(series, samples.reader) : [];
  if (all.length === 0 || !samples) return [];
  const links = all.some(({ mayCount }) => !mayCount) ? all.filter(({ mayCount }) => !mayCount) : all;
  const records = [...recordsIn(history, state, samples.reader)];
  return records
    .filter(([call]) => isOwnTool(history, call))
    .flatMap(([call, record]) =>
      call.attempts.flatMap((attempt) => {
        const reply = (attempt.reply?.seq ?? Number.POSITIVE_INFINITY) <= state.after ? slotsInReply(attempt) : [];
        const seen = links.flatMap((link) => {
          const [word, second] = wordsAt(reply, link.reply);
          const own = wordsAt(record, link.record);
          return word === undefined || second !== undefined || own.length === 0 ? [] : { link, word, own };
        });
        if (seen.some(({ word, own }) => own.includes(word))) return [];
        const crossed = seen.flatMap(({ link, word, own: [own = ""] }) => {
          const [other] = records.find(([, words]) => wordsAt(words, link.record).includes(word)) ?? [];
          return other ? { call, attempt, other, word, own, field: link.field, mayBeCount: link.mayCount } : [];
        });
        return crossed.slice(0, 1);
      }),
    );
}
