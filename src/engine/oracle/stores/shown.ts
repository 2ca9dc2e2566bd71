// Which calls a reading shows, whatever its layout: for states that no control had, where the places cannot be relied on.
import { TOKEN } from "../../base/tokens.js";
import { type Call, callsOf, type History, type Observation, observation, type Source } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import type { TokenPart } from "../inference/token-parts.js";
import { marksOfText } from "../replies.js";

/** A token that was cut short must not hide the one that was written onto its end, so matches may overlap. */
const EACH_TOKEN = new RegExp(`(?=(${TOKEN.source}))`, "gi");

export const tokensIn = (text: string): string[] =>
  Array.from(text.matchAll(EACH_TOKEN), ([, token = ""]) => token.toLowerCase());

const textOf = (parts: readonly Source[]): string =>
  parts.flatMap(({ name, text, failed }) => (failed ? [] : `${name} ${text}`)).join("\n");
const timesIn = (text: string, token: string | undefined): number =>
  tokensIn(text).filter((one) => one === token).length;
const wording = (text: string, dir: string): string => [...marksOfText(text, dir)].sort().join(" ");

/** `asking`: a history whose first reading was answered by the same version of the target. */
export function shownIn(history: History, parts: readonly Source[], asking: History = history): Call[] {
  const listed = new Set(tokensIn(textOf(parts.filter(({ n }) => n === undefined))));
  // Where there is no such record, a per-call observer may repeat the token that it was asked about.
  const absence = textOf(observation(asking, "before")?.parts.filter(({ n }) => n === 1) ?? []);
  const echoes = timesIn(absence, callsOf(asking)[0]?.token);
  return callsOf(history).filter(({ token, n }) => {
    const answer = textOf(parts.filter((part) => part.n === n));
    const times = timesIn(answer, token);
    const isFound = times > echoes || (times > 0 && wording(answer, history.dir) !== wording(absence, asking.dir));
    return listed.has(token) || isFound;
  });
}

/** The parts that hold the data: not a file that is only added to, where another holds as much. */
export function dataParts({ tokens }: Baseline): TokenPart[] {
  const most = Math.max(...tokens.map(({ keeps }) => keeps));
  const fullest = tokens.filter(({ keeps }) => keeps === most);
  return fullest.some(({ appendOnly }) => !appendOnly) ? fullest.filter(({ appendOnly }) => !appendOnly) : fullest;
}

/** Of the files in a reading, those in which the controls kept their data. Of a reply, all. */
export function dataSources(history: History, state: Observation, baseline: Baseline): Source[] {
  const { samples } = baseline;
  const sources = new Set(dataParts(baseline).flatMap(({ places }) => places.map(({ source }) => source)));
  if (state.by !== "files" || !samples || sources.size === 0) return state.parts;
  return state.parts.filter(({ name }) => sources.has(samples.reader.sourceOf(history, name)));
}

/** Of calls made in series, those that the state still holds after them all, going by the controls. */
export function stillHeld<Item>(calls: readonly Item[], baseline: Baseline): readonly Item[] {
  const [part] = dataParts(baseline);
  if (!part || part.keeps >= calls.length) return calls;
  return part.retention === "newest" ? calls.slice(-part.keeps) : [];
}
