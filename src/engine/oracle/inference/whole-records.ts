// What the record of a finished call looks like, as an observer shows it.
import { isContainer } from "../../base/json.js";
import { type Call, callsOf, eventsOf, type History, type Observation } from "../../model/history.js";
import { decodeText } from "../decoders/text.js";
import { ignoreMatcher } from "../ignore.js";
import type { StateReader } from "../reader.js";
import { ReplyPattern } from "../replies.js";
import { isNumeral, wordsOf } from "../words.js";

/** One call's record, as an observer shows it. */
interface Shown {
  call: Call;
  /** The place of its list; for an observer that is asked about each call, "". */
  kind: string;
  record: unknown;
  /** Its fields, which of them are empty, and their words. */
  marks: Set<string>;
  /** Its numbers, and the lengths of its lists and texts, by field. */
  sizes: Map<string, number>;
}

/** What all the whole records of one kind have in common. */
export interface WholeRecord {
  pattern: ReplyPattern;
  fields: string[];
  sizes: Map<string, number>;
}

function describe(record: unknown, history: History, path: readonly string[]): Pick<Shown, "marks" | "sizes"> {
  const isIgnored = ignoreMatcher(history.scenario?.observe?.ignore);
  const [marks, sizes] = [new Set<string>(), new Map<string, number>()];
  const add = (name: string, size: number): unknown => sizes.set(name, (sizes.get(name) ?? 0) + size);
  const walk = (value: unknown, keys: readonly string[]): void => {
    if (isIgnored([...path, ...keys.map((key) => `.${key}`)])) return;
    const field = keys.join(".");
    if (keys.length === 1) marks.add(`§field ${field}`);
    if (Array.isArray(value)) add(`${field}[]`, value.length);
    if (isContainer(value)) {
      for (const [key, item] of Object.entries(value)) walk(item, Array.isArray(value) ? keys : [...keys, key]);
      return;
    }
    if (!value) marks.add(`§empty ${field}`);
    if (typeof value === "string") add(`${field}[]`, value.split("\n").length);
    const words = wordsOf(String(value), history.dir);
    for (const [index, word] of words.entries()) {
      if (isNumeral(word)) add(index === 0 ? field : `${field} ${index}`.trim(), Number(word));
      else if (!/\d/.test(word)) marks.add(`${field}:${word}`);
    }
  };
  walk(record, []);
  return { marks, sizes };
}

export function recordsShownIn(history: History, state: Observation, reader: StateReader): Shown[] {
  const calls = callsOf(history);
  const answers = state.parts.flatMap(({ n, text, failed }) => {
    const call = calls.find((one) => one.n === n && !failed && text.includes(one.token));
    const { records } = decodeText(call ? text : "");
    return call ? { call, kind: "", path: [], record: records.length === 1 ? records[0] : text } : [];
  });
  const listed = reader.changes(history, state).flatMap(({ changes, n }) =>
    changes.flatMap((change) => {
      if (n !== undefined || change.kind === "value" || change.sign < 0) return [];
      const { record, path } = change;
      const own = [...(isContainer(record) ? Object.values(record) : [record]), change.kind === "key" && path.at(-1)];
      const [call, ...others] = calls.filter(({ token }) =>
        own.some((one) => typeof one === "string" && one.includes(token)),
      );
      const kind = reader.measurer.placeOf(change, history.dir).name;
      return call && others.length === 0 ? { call, kind: `${change.kind} ${kind}`, path, record } : [];
    }),
  );
  return [...answers, ...listed].map(({ path, ...one }) => ({ ...one, ...describe(one.record, history, path) }));
}

/** From the end of the series. In the files, nothing shows what the target would offer. */
export function learnWholeRecords(series: History, reader: StateReader): Map<string, WholeRecord> {
  const state = eventsOf(series, "state").at(-1);
  const all = reader.byFiles || !state ? [] : recordsShownIn(series, state, reader);
  const wholes = new Map<string, WholeRecord>();
  for (const kind of new Set(all.map((one) => one.kind))) {
    const own = all.filter((one) => one.kind === kind);
    const [first] = own;
    if (!first || own.length < 3) continue;
    const sizes = [...first.sizes].filter(
      ([name, size]) => size > 0 && own.every((one) => one.sizes.get(name) === size),
    );
    const fields = [...first.marks].filter(
      (mark) => mark.startsWith("§field") && own.every(({ marks }) => marks.has(mark)),
    );
    // A record that is cut short lacks words, so only what it has beyond the whole ones counts.
    const pattern = new ReplyPattern([...own.map(({ marks }) => marks), new Set()]);
    wholes.set(kind, { pattern, fields, sizes: new Map(sizes) });
  }
  return wholes;
}
