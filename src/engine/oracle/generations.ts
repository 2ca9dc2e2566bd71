// Some stores write the whole state to a new numbered file each time, or to two in turn. Only the newest is the state.
import { groupBy } from "../base/lists.js";
import { callsOf, eventsOf, type History, type Observation, type Source } from "../model/history.js";
import { decodeJson } from "./decoders/json.js";
import { kindOfFile } from "./places.js";
import { labelledNumbers } from "./words.js";

/** Fewer calls in one file could be a record that quotes the one before it. */
const LEAST_CALLS = 3;

const tokensIn = (history: History, { text }: Source): number =>
  callsOf(history).filter(({ token }) => text.includes(token)).length;

function byKind({ dir }: History, { by, parts }: Observation): Map<string, Source[]> {
  return groupBy(by === "files" ? parts : [], ({ name }) => kindOfFile(name, dir));
}

/** For each label of a number: 1 where its sum is larger in `a`, -1 where it is smaller. */
function directionsOf(a: Source, b: Source, dir: string): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [{ text }, sign] of [[a, 1] as const, [b, -1] as const])
    for (const { label, value } of labelledNumbers(text, dir)) sums.set(label, (sums.get(label) ?? 0) + sign * value);
  return new Map([...sums].map(([label, sum]) => [label, Math.sign(sum)]));
}

export class Generations {
  /** For each kind of file that has generations: the way in which its numbers move from one to the next. */
  private readonly kinds = new Map<string, Map<string, number>>();
  private readonly views = new WeakMap<Observation, Observation>();

  /** After a series, one such file holds every call, and another all but one. */
  constructor(controls: readonly History[]) {
    for (const history of controls) {
      const [state, { length }] = [eventsOf(history, "state").at(-1), callsOf(history)];
      for (const [kind, files] of state && length >= LEAST_CALLS ? byKind(history, state) : []) {
        if (files.length < 2) continue;
        const [newest, older] = [length, length - 1].map((all) => files.find((one) => tokensIn(history, one) === all));
        if (newest && older) this.kinds.set(kind, directionsOf(newest, older, history.dir));
      }
    }
  }

  /** The reading with the newest file of each such kind alone, under the name of its kind. */
  newestIn(history: History, state: Observation): Observation {
    if (this.kinds.size === 0) return state;
    const view = this.views.get(state) ?? {
      ...state,
      parts: [...byKind(history, state)].flatMap(([kind, files]) =>
        this.kinds.has(kind)
          ? { ...files.reduce((a, b) => (this.isNewer(history, kind, b, a) ? b : a)), name: nameOf(kind) }
          : files,
      ),
    };
    this.views.set(state, view);
    return view;
  }

  /** What `newestIn` calls a file. */
  nameOf(name: string, dir: string): string {
    const kind = this.kinds.size > 0 ? kindOfFile(name, dir) : name;
    return this.kinds.has(kind) ? nameOf(kind) : name;
  }

  /** One that is torn is passed over, as the target would pass over it. */
  private isNewer(history: History, kind: string, a: Source, b: Source): boolean {
    const isWhole = ({ text }: Source): number => Number(decodeJson(text) !== undefined);
    const usual = this.kinds.get(kind);
    const ahead = (): number =>
      [...directionsOf(a, b, history.dir)].reduce((sum, [label, way]) => sum + way * (usual?.get(label) ?? 0), 0);
    const lead = isWhole(a) - isWhole(b) || tokensIn(history, a) - tokensIn(history, b) || ahead();
    return (lead || a.text.length - b.text.length) > 0;
  }
}

const nameOf = (kind: string): string => kind.replace(/[#~]+/g, "*");
