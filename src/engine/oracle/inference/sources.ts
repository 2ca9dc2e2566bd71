// What each file or reply is like, by how it behaved in the controls. Its name says nothing.
import { callsOf, type History, type Source } from "../../model/history.js";
import { afterOneCall, type StateReader, settledReadings } from "../reader.js";

/** Each holds the `source` of places. */
export interface SourceTraits {
  /** Files that only ever had lines added. Such a file is a journal of the data, or a log beside it. */
  appendOnly: Set<string>;
  /** Of those, the ones that a request which writes nothing adds to; and the ones that a restart does. */
  growsWhenIdle: Set<string>;
  growsAtRestart: Set<string>;
  /** Always one whole JSON value, or a database. */
  documents: Set<string>;
  /** Always JSON: one value, or one on each line. */
  json: Set<string>;
  /** Files that a call changes and that cannot be decoded, each with its name. */
  opaque: Map<string, string>;
  /** Pairs of files that were equal at the end of every control: one is a copy of the other. */
  mirrors: Array<[string, string]>;
  /** All that a control changed. */
  changed: Set<string>;
}

/** Where no second call was made, such a file is taken as one that the next would add to. Indented JSON is not one. */
export const isWholeLines = (text: string): boolean => text.endsWith("\n") && !/^[{[]\r?\n/.test(text);

export function traitsOfSources(controls: readonly History[], reader: StateReader): SourceTraits {
  const [grew, rewritten, undecoded] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const texts = new Set<string>();
  const traits: SourceTraits = {
    appendOnly: new Set(),
    growsWhenIdle: new Set(),
    growsAtRestart: new Set(),
    documents: new Set(),
    json: new Set(),
    opaque: new Map(),
    mirrors: [],
    changed: new Set(),
  };
  const oneCall = controls.every((history) => callsOf(history).length === 1);
  for (const history of controls) {
    let previous: Map<string, Source> | undefined;
    for (const state of settledReadings(history)) {
      for (const { name, format } of reader.changes(history, state).filter((one) => one.changes.length > 0)) {
        const source = reader.sourceOf(history, name);
        traits.changed.add(source);
        if (format) (format === "json" ? traits.documents : undecoded).add(source);
        if (format) (format === "text" ? texts : traits.json).add(source);
      }
      const parts = reader.partsOf(history, state);
      for (const { name, text, role } of previous && state.by === "files" ? parts : []) {
        const was = previous?.get(name)?.text ?? "";
        if (text === was) continue;
        const source = reader.sourceOf(history, name);
        if (role === "opaque" && state === afterOneCall(history)) traits.opaque.set(source, name);
        const appended = role !== "opaque" && text.startsWith(was);
        if (state.label === "restarted") {
          if (appended) traits.growsAtRestart.add(source);
        } else if (!appended) rewritten.add(source);
        else if (was !== "" || (oneCall && isWholeLines(text) && !source.includes("§"))) grew.add(source);
        if (appended && state.label === "before-again") traits.growsWhenIdle.add(source);
      }
      previous = new Map(parts.map((source) => [source.name, source]));
    }
  }
  traits.appendOnly = new Set([...grew].filter((source) => !rewritten.has(source)));
  for (const source of [...undecoded, ...traits.appendOnly]) traits.documents.delete(source);
  for (const source of texts) traits.json.delete(source);
  return { ...traits, mirrors: reader.byFiles ? mirrorsIn(controls, reader) : [] };
}

function mirrorsIn(controls: readonly History[], reader: StateReader): SourceTraits["mirrors"] {
  const [first = [], ...others] = controls.map((history) => {
    const state = settledReadings(history).at(-1);
    const changed = new Set(
      state && reader.changes(history, state).flatMap(({ name, format }) => (format ? name : [])),
    );
    const byText = new Map<string, string>();
    return (state?.parts ?? []).flatMap(({ name, text }): SourceTraits["mirrors"] => {
      if (!changed.has(name) || text === "") return [];
      const twin = byText.get(text);
      byText.set(text, twin ?? name);
      return twin === undefined ? [] : [[twin, name]];
    });
  });
  return first.filter((pair) => others.every((pairs) => pairs.some((other) => other.join() === pair.join())));
}
