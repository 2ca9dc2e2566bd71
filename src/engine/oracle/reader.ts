import {
  callsOf,
  eventsOf,
  type History,
  type Observation,
  observation,
  type Source,
  succeeded,
} from "../model/history.js";
import { csvDelimiterOf } from "./decoders/csv.js";
import { Generations } from "./generations.js";
import { type Measure, Measurer } from "./measure.js";
import { pathOfSource } from "./path.js";
import { kindOfFile, normalizeStep, Places } from "./places.js";
import { readChanges, type SourceReading } from "./reading.js";
import { isNumeral, wordsOf } from "./words.js";

/** The label of a control's further readings, where a write shows late. How late is how long other trials wait. */
export const LATE = "late";

/** The reading of a control that shows its first call's effect. */
export function afterOneCall(history: History): Observation | undefined {
  return observation(history, LATE) ?? observation(history, "after") ?? observation(history, "step-1");
}

/** The same, unless that call was refused: with `{{n}}`, the reversed series may begin with one that is. */
function afterFirstWrite(history: History): Observation | undefined {
  const [first] = callsOf(history)
    .flatMap(({ attempts }) => attempts)
    .sort((a, b) => a.seq - b.seq);
  return first && succeeded(first) ? afterOneCall(history) : undefined;
}

/** Of the readings with one label, the last: the others were taken while a write may still have been on its way. */
export function settledReadings(history: History): Array<Observation & { seq: number }> {
  return [...new Map(eventsOf(history, "state").map((state) => [state.label, state])).values()];
}

interface KnownDelimiters {
  whole?: string;
  byHeader: Map<string, string | undefined>;
}

/** Of a reply's blocks, how many kinds are tried as CSV. The others are read as lines. */
const MOST_TABLES = 16;

const headerOf = (text: string): string => /^.{0,200}/.exec(text)?.[0] ?? "";

/** Reads one scenario's states in the layout that its controls show. */
export class StateReader {
  readonly measurer: Measurer;
  readonly byFiles: boolean;
  private readonly generations: Generations;
  private readonly delimiters = new Map<string, KnownDelimiters>();
  private readonly measures = new WeakMap<Observation, Measure>();

  constructor(private readonly controls: readonly History[]) {
    this.byFiles = controls.some((history) => observation(history, "before")?.by === "files");
    this.generations = new Generations(controls);
    const samples = controls.flatMap((history) =>
      settledReadings(history).map((state) => {
        const changes = this.changes(history, state).flatMap((source) => source.changes);
        const paths = changes.map(({ path }) => path.map((step) => normalizeStep(step, history.dir)));
        return { history, changes, paths, first: state === afterFirstWrite(history) && paths.length > 0 };
      }),
    );
    const [vocabulary = new Set<string>(), ...others] = samples
      .filter(({ first }) => first)
      .map(({ history, changes }) => {
        const texts = changes.flatMap((change) => (change.kind === "value" ? [change.from, change.to] : []));
        const words = texts.flatMap((text) => (typeof text === "string" ? wordsOf(text, history.dir) : []));
        return new Set(words.filter((word) => !isNumeral(word)));
      });
    const common = new Set([...vocabulary].filter((word) => others.every((other) => other.has(word))));
    this.measurer = new Measurer(new Places(samples, this.byFiles), common);
  }

  changes(history: History, state: Observation): SourceReading[] {
    const delimiters = (source: Source): string | undefined => this.delimiterOf(source, history.dir);
    return readChanges(history, state, delimiters, (one) => this.generations.newestIn(history, one));
  }

  /** The sources that count as the state, under the names that `changes` gives them. */
  partsOf(history: History, state: Observation): Source[] {
    return this.generations.newestIn(history, state).parts;
  }

  measure(history: History, state: Observation): Measure {
    const calls = new Map(callsOf(history).map(({ token, n }) => [token, n]));
    const measure = this.measures.get(state) ?? this.measurer.measure(this.changes(history, state), calls, history);
    this.measures.set(state, measure);
    return measure;
  }

  /** The `source` of the places in a file or a reply. */
  sourceOf(history: History, name: string): string {
    const path = this.byFiles ? pathOfSource(this.generations.nameOf(name, history.dir)) : [`/${name}`];
    return this.measurer.places.of(path.map((step) => normalizeStep(step, history.dir))).source;
  }

  /**
   * A source is CSV if every control has it, and has it as that. Files that differ by a number are one source here.
   * In a reply of unlike blocks, so are those that begin with the same line.
   */
  private delimiterOf({ name, text }: Source, dir: string): string | undefined {
    const kind = kindOfFile(name, dir);
    const found = this.delimiters.get(kind) ?? this.delimitersIn(kind);
    this.delimiters.set(kind, found);
    return found.whole ?? found.byHeader.get(headerOf(text));
  }

  private delimitersIn(kind: string): KnownDelimiters {
    const versions = this.controls.map((history) =>
      settledReadings(history)
        .flatMap((state) => this.partsOf(history, state))
        .flatMap((one) => (!one.failed && kindOfFile(one.name, history.dir) === kind ? one.text : [])),
    );
    const delimiterIn = (all: readonly string[][]): string | undefined =>
      all.every((texts) => texts.length > 0) ? csvDelimiterOf(all.flat()) : undefined;
    const whole = delimiterIn(versions);
    const tables = whole || this.byFiles ? [] : (versions[0] ?? []).filter((text) => csvDelimiterOf([text]));
    const byHeader = [...new Set(tables.map(headerOf))]
      .slice(0, MOST_TABLES)
      .map(
        (header) =>
          [header, delimiterIn(versions.map((texts) => texts.filter((text) => headerOf(text) === header)))] as const,
      );
    return { whole, byHeader: new Map(byHeader) };
  }
}
