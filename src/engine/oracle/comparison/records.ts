// What holds between the records of a series, and so must hold between those of any other calls.

import { isObject, type JsonObject, stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { TOKEN } from "../../base/tokens.js";
import { type Call, callsOf, eventsOf, type History, type Observation } from "../../model/history.js";
import { sessionOf } from "../../model/sessions.js";
import type { Change } from "../diff.js";
import { ignoreMatcher } from "../ignore.js";
import type { Place } from "../places.js";
import type { StateReader } from "../reader.js";
import type { Mismatch } from "./mismatch.js";

/** A new record, with the calls whose tokens are in its own fields. */
interface OwnedRecord {
  fields: JsonObject;
  calls: Call[];
  /** Its fields have names. Those of a row or a line are known by their place. */
  isNamed: boolean;
}

/** For one list of records, what the series shows. */
export interface RecordRule {
  /** No record held the tokens of two calls. */
  oneOwner: boolean;
  /** The fields that went up by one from each record to the next, as ids do. */
  numbered: string[];
}

/** An id in a line stands near its start. */
const MOST_WORDS = 12;

function fieldsOf({ kind, record }: Exclude<Change, { kind: "value" }>): JsonObject {
  if (isObject(record)) return record;
  if (kind !== "record") return {};
  if (Array.isArray(record)) return { ...record } as JsonObject;
  const words = typeof record === "string" ? record.split(/[\s,;|]+/).filter(Boolean) : [];
  return { ...words.slice(0, MOST_WORDS), rest: words.slice(MOST_WORDS).join(" ") } as JsonObject;
}

function recordsIn(history: History, state: Observation, reader: StateReader): Map<Place, OwnedRecord[]> {
  const found = new Map<Place, OwnedRecord[]>();
  const made = callsOf(history);
  const isIgnored = ignoreMatcher(history.scenario?.observe?.ignore);
  for (const change of reader.changes(history, state).flatMap(({ changes }) => changes)) {
    if (change.kind === "value" || change.sign < 0) continue;
    const kept = Object.entries(fieldsOf(change)).filter(([key]) => !isIgnored([...change.path, `.${key}`]));
    const fields = Object.fromEntries(kept);
    const texts = Object.values(fields).filter((field) => typeof field === "string");
    const calls = made.filter(({ token }) => texts.some((text) => text.includes(token)));
    const place = reader.measurer.placeOf(change, history.dir);
    if (calls.length > 0)
      found.set(place, [...(found.get(place) ?? []), { fields, calls, isNamed: isObject(change.record) }]);
  }
  return found;
}

/** The one number in an id such as 7, "TASK-7" or "007-{{token}}". Longer ones are times. */
const numberOf = (value: unknown): number =>
  Number(/^\D{0,20}(\d{1,8})\D{0,20}$/.exec(String(value).replace(TOKEN, ""))?.[1] ?? Number.NaN);

const writerOf = ({ calls: [first] }: OwnedRecord): number | undefined => first && sessionOf(first);

/** Whether two records cannot have one number rightly: as records of one batch, or of processes that each count alone. */
function mustDiffer(
  pair: readonly OwnedRecord[],
  all: readonly OwnedRecord[],
  field: string,
  history: History,
): boolean {
  if (new Set(pair.map(writerOf)).size === 1) return eventsOf(history, "paused").length > 0;
  const first = Math.min(...all.map(({ fields }) => numberOf(fields[field])));
  return all.some((record) => {
    const before = callsOf(history).flatMap(({ attempts }) =>
      attempts.filter(({ session }) => session === writerOf(record)),
    );
    const answeredAt = record.calls[0]?.attempts[0]?.reply?.seq ?? Number.POSITIVE_INFINITY;
    return numberOf(record.fields[field]) - first >= before.filter(({ seq }) => seq < answeredAt).length;
  });
}

export function learnRecordRules(series: History, state: Observation, reader: StateReader): Map<Place, RecordRule> {
  const lists = [...recordsIn(series, state, reader)].filter(([, records]) => records.length > 2);
  const rules = lists.map(([place, records]): [Place, RecordRule] => {
    const counts = (field: string): boolean => {
      const numbers = records.map(({ fields }) => numberOf(fields[field])).sort((a, b) => a - b);
      return numbers.every((number, index) => number === (numbers[0] ?? 0) + index);
    };
    const oneOwner = records.every(({ calls }) => calls.length === 1);
    return [place, { oneOwner, numbered: Object.keys(records[0]?.fields ?? {}).filter(counts) }];
  });
  return new Map(rules);
}

export function compareRecords(
  history: History,
  state: Observation,
  reader: StateReader,
  rules: ReadonlyMap<Place, RecordRule>,
  acknowledged: readonly Call[],
): Mismatch[] {
  if (rules.size === 0 || acknowledged.length < 2) return [];
  return [...recordsIn(history, state, reader)].flatMap(([place, records]): Mismatch[] => {
    const { oneOwner, numbered = [] } = rules.get(place) ?? {};
    const damaged = { kind: "damaged", extent: "recent-writes" } as const;
    const inFields = ({ fields }: OwnedRecord): number =>
      Object.values(fields).filter((field) => acknowledged.some(({ token }) => String(field).includes(token))).length;
    const mixed =
      oneOwner && records.find((record) => record.isNamed && record.calls.length > 1 && inFields(record) > 1);
    if (mixed) {
      const observed = `One holds the values of calls ${mixed.calls.map(({ n }) => n).join(" and ")}: ${quote(stringifyJson(mixed.fields))}`;
      return [
        {
          ...damaged,
          expected: "A record holds the values of one call, as in series.",
          observed,
          calls: mixed.calls,
          parts: [place.name],
        },
      ];
    }
    const whole = records.filter(({ calls }) => calls.every((call) => acknowledged.includes(call)));
    return numbered.flatMap((field) => {
      const sharing = (record: OwnedRecord): OwnedRecord[] =>
        whole.filter(({ fields }) => numberOf(fields[field]) === numberOf(record.fields[field]));
      const shared = whole
        .filter(({ fields }) => field in fields)
        .map(sharing)
        .find((same) => new Set(same.flatMap(({ calls }) => calls)).size > 1);
      if (!shared) return [];
      return {
        ...damaged,
        expected: `Each record has its own ${shared[0]?.isNamed ? quote(field) : "number"}, as in series.`,
        observed: `${shared.length} have one number: ${shared
          .slice(0, 3)
          .map(({ fields }) => quote(String(fields[field])))
          .join(", ")}.`,
        calls: shared.flatMap(({ calls }) => calls),
        parts: [shared[0]?.isNamed ? field : place.name],
        twoReadings: !mustDiffer(shared, whole, field, history),
        blocksPass: true,
      };
    });
  });
}
