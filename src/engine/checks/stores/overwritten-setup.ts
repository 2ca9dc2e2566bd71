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

/** In setup, calls like this one each added a record. It replaces one of those, and nothing in it says which. */
export function overwrittenSetup({ history, baseline, controls }: Evidence): Violation[] {
  const [call] = callsOf(history);
  const state = afterOneCall(history);
  if (history !== controls.once || !baseline.works || !baseline.samples || !call || !state) return [];
  const alike = setupOf(history).filter((step) => step.tool === call.tool && keysOf(step) === keysOf(call));
  if (alike.length < 2 || history.scenario?.expect.model) return [];
  const has = (step: Call, value: unknown): boolean => valuesIn(step.arguments).includes(value);
  const holds = (step: Call, word: string): boolean => writtenWords(step.arguments).includes(word);
  const left = wordsInState(state);
  /** An older record stays, so the store keeps more than its newest; and the call names that one no less. */
  const isOutlivedBy = (victim: Call, older: Call): boolean => {
    const own = writtenWords(older.arguments).filter((word) => !holds(victim, word) && !holds(call, word));
    const isNamed = valuesIn(call.arguments).some((value) => has(victim, value) && !has(older, value));
    return !isNamed && own.length > 0 && own.every((word) => left.has(word));
  };

  const changes = baseline.samples.reader.changes(history, state).flatMap((source) => source.changes);
  const lost = overwrittenBy(call, changes, history, state).find(({ words }) => {
    const index = alike.findLastIndex((step) => words.every((word) => holds(step, word)));
    const victim = alike[index];
    return victim && alike.slice(0, index).some((older) => isOutlivedBy(victim, older));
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
