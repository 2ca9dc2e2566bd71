// A call that was cut short may leave its record unfinished. That is damage only where the target shows it as it shows a whole one.
import { stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { type Call, type History, isPlain, type Observation } from "../../model/history.js";
import { recordsShownIn } from "../inference/whole-records.js";
import type { StateReader } from "../reader.js";
import type { Mismatch } from "./mismatch.js";
import type { Situation } from "./situation.js";

/** A whole record that is numbered up to this, or by 100, may hold a state or a percentage there. */
const MOST_STATES = 3;

/** The calls that were cut short, and whose record has a word that no whole one has, such as "interrupted". */
export function markedUnfinished(
  history: History,
  state: Observation,
  { baseline, unknown }: Situation,
  reader: StateReader,
): Call[] {
  if (baseline.wholeRecords.size === 0 || unknown.length === 0) return [];
  return recordsShownIn(history, state, reader).flatMap(({ call, kind, marks }) => {
    const isOfValue = (mark: string): boolean =>
      !mark.startsWith("§") && !marks.has(`§empty ${mark.slice(0, mark.lastIndexOf(":"))}`);
    const words = new Set([...marks].filter(isOfValue));
    return unknown.includes(call) && baseline.wholeRecords.get(kind)?.pattern.matches(words) === false ? call : [];
  });
}

export function halfRecords(
  history: History,
  state: Observation,
  situation: Situation,
  reader: StateReader,
): Mismatch[] {
  const { baseline, unknown } = situation;
  if (baseline.wholeRecords.size === 0 || unknown.length === 0) return [];
  return recordsShownIn(history, state, reader).flatMap(({ call, kind, record, marks, sizes }): Mismatch[] => {
    const whole = baseline.wholeRecords.get(kind);
    if (!whole || !unknown.includes(call) || !isPlain(call)) return [];
    const short = [...whole.sizes].filter(([name, size]) => (sizes.get(name) ?? size) < size);
    const [name = "", size = 0] = short[0] ?? [];
    // It says that it is unfinished: by a word, by a field that is missing or empty, or as "3 of 10".
    const own = new Set(
      [...marks].filter((mark) => !short.some(([field]) => mark === `§empty ${field.replace("[]", "")}`)),
    );
    const saysSo =
      !whole.pattern.matches(own) ||
      whole.fields.some((field) => !marks.has(field)) ||
      [...whole.sizes].some(([other, total]) => size > 1 && total === size && sizes.get(other) === total);
    if (short.length === 0 || saysSo) return [];
    const field = name.replace(/\[\]| .*/, "");
    return [
      {
        kind: "damaged",
        extent: "recent-writes",
        expected: `A record is shown whole, marked as unfinished, or not at all. In a whole one, ${name.endsWith("[]") ? "the length of " : ""}${field ? quote(field) : "a number"} is ${size}.`,
        observed: `That of call ${call.n}, which was cut short, looks like a whole one and has ${sizes.get(name)}: ${quote(stringifyJson(record))}`,
        calls: [call],
        parts: field ? [field] : [],
        twoReadings: short.every(([one, total]) => !one.endsWith("[]") && (total <= MOST_STATES || total === 100)),
      },
    ];
  });
}
