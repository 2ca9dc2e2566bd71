// A create whose key is already taken, as when an id is a count and a record was deleted, looks like a sound register.
import { named, quote } from "../../base/quote.js";
import { UNCLEAR, type Violation } from "../../model/finding.js";
import { type Call, callsOf, eventsOf, framesOf, setupOf } from "../../model/history.js";
import { overwrittenBy, wordsInState, writtenWords } from "../../oracle/overwritten.js";
import { afterOneCall } from "../../oracle/reader.js";
import { valuesIn } from "../../oracle/words.js";
import type { Evidence } from "../evidence.js";

const keysOf = (call: Call): string =>
  Object.keys(call.arguments ?? {})
    .sort()
    .join();

/** Each word and number of a call, with the argument that it is in. */
const termsOf = (call: Call): Set<string> =>
  new Set(
    Object.entries(call.arguments ?? {}).flatMap(([key, value]) =>
      writtenWords(valuesIn(value).map(String)).map((word) => `${key} ${word}`),
    ),
  );

/** In setup, calls like this one each added a record. It replaces one of those, and nothing in it says which. */
export function overwrittenSetup({ history, baseline, controls }: Evidence): Violation[] {
  const [call] = callsOf(history);
  const state = afterOneCall(history);
  if (history !== controls.once || !baseline.works || !baseline.samples || !call || !state) return [];
  const alike = setupOf(history).filter((step) => step.tool === call.tool && keysOf(step) === keysOf(call));
  if (alike.length < 2 || history.scenario?.expect.model) return [];
  const changes = baseline.samples.reader.changes(history, state).flatMap((source) => source.changes);
  const overwritten = overwrittenBy(call, changes, history, state);
  if (overwritten.length === 0) return [];
  const [left, said] = [wordsInState(state), [...termsOf(call)]];
  const given = new Set(writtenWords(call.arguments));
  const steps = setupOf(history).map((step) => ({
    isAlike: alike.includes(step),
    words: new Set(writtenWords(step.arguments)),
    terms: termsOf(step),
  }));

  const lost = overwritten.find(({ words }) => {
    const index = steps.findLastIndex((step) => step.isAlike && words.every((word) => step.words.has(word)));
    // Another tool between the two may have chosen the record, or closed the older one.
    const [older, victim] = [steps[index - 1], steps[index]];
    if (!victim || !older?.isAlike) return false;
    const isNamed = said.some((term) => victim.terms.has(term) && !older.terms.has(term));
    // The older record stays, so the store keeps more than its newest.
    const own = [...older.words].filter((word) => !victim.words.has(word) && !given.has(word));
    return !isNamed && own.length > 0 && own.every((word) => left.has(word));
  });
  if (!lost) return [];
  return [
    {
      level: "warning",
      cause: `overwritten${UNCLEAR}`,
      blocksPass: true,
      summary: `${named(call.tool)} replaces the write of an earlier call, unless it is meant to.`,
      expected: "It adds a record, as the same tool did in setup.",
      observed: `It took the place of ${quote(lost.from)}, which it did not name. An older record is still there.`,
      basis: "Practice: a client that is told a write succeeded does not make it again.",
      fix: 'Look for a key that is given out twice, such as a count of the records after a delete. Set expect.model to "log" if each call is to add a record, or to "register" if it is to replace one.',
      events: [
        ...framesOf(history.calls),
        ...eventsOf(history, "state").flatMap((one) => (one === state ? one.seq : [])),
      ],
    },
  ];
}
