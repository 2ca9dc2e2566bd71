import { parseJson } from "../base/json.js";
import { normalize } from "../base/mask.js";
import {
  callsOf,
  type EventOf,
  eventsOf,
  type History,
  type Observation,
  observation,
  type Part,
} from "../model/history.js";
import { difference, type Features, featuresOf, filter, wordsOf } from "./features.js";

/** How one scenario's observations are to be read. The controls settle it. */
export interface Lens {
  /** The plan names a folder in which only files that look like logs change, so they are the state. */
  logs?: boolean;
  /** What a per-call observer answers about a call that has not been made. */
  absent?: { echoes: number; words: string; byCount: boolean };
}

export interface Reading {
  /** How often each call's token shows, by the call's number. */
  counts: Map<number, number>;
  features: Features;
}

/** Stands for an observer's error where that is a normal state, as "not found" is after a delete. */
export const FAILED = "§failed§";

export const NOT_FOUND: RegExp =
  /not? ?found|no such|(does not|doesn't) exist|unknown|missing|ENOENT|\b404\b|^exit 1: $/i;
export const CORRUPT: RegExp =
  /JSON|pars(e|ing)|corrupt|malformed|unexpected (token|end)|not a database|decod|unterminated/i;

/** The label of a control's further readings, where a write shows late. How late is how long other trials wait. */
export const LATE = "late";

/** The reading of a control that shows one call's effect. */
export function afterOneCall(history: History): EventOf<"state"> | undefined {
  return observation(history, LATE) ?? observation(history, "after") ?? observation(history, "step-1");
}

export function partsOf(state: Observation, lens: Lens): Part[] {
  return state.parts.filter((part) => part.role === "data" || (part.role === "log" && lens.logs));
}

export type Format = "json" | "lines";

/** Whole JSON; or lines of JSON, of which the last may be cut short, as appending leaves it after a kill. */
export function formatOf(text: string): Format | undefined {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  if (!/^\s*[{[]/.test(text)) return undefined;
  if (parseJson(text) !== undefined) return "json";
  const whole = lines.slice(0, -1);
  return whole.length > 0 && whole.every((line) => parseJson(line) !== undefined) ? "lines" : undefined;
}

function textsOf(parts: readonly Part[], state: Observation): string[] {
  return parts.flatMap(({ name, text, failed }) => {
    if (failed) return [FAILED];
    if (state.by !== "files") return [text];
    const last = text.slice(text.lastIndexOf("\n") + 1);
    const torn = last.startsWith("{") && parseJson(last) === undefined && formatOf(text) === "lines";
    return [JSON.stringify({ [name.replace(/[/.]/g, " ")]: [] }), torn ? text.slice(0, -last.length) : text];
  });
}

export function occurrences(texts: readonly string[], token: string): number {
  return texts.reduce((sum, text) => sum + text.toLowerCase().split(token).length - 1, 0);
}

/** A per-call answer with all that varies taken out, to tell "here it is" from "no such thing". */
export function answerOf(state: Observation, n: number, history: History): { echoes: number; words: string } {
  const texts = textsOf(
    state.parts.filter((part) => part.n === n && part.role !== "temporary"),
    state,
  );
  const token = callsOf(history).find((call) => call.n === n)?.token ?? "§";
  const words = texts
    .flatMap((text) => wordsOf(normalize(text, history.dir)))
    .map((word) => word.replace(/\d*[1-9]\d*/g, "1").replace("§setup0§", "§setup1§"));
  return { echoes: occurrences(texts, token), words: words.join(" ") };
}

export function read(history: History, state: Observation, lens: Lens): Reading {
  const texts = textsOf(partsOf(state, lens), state);
  const countOf = (token: string, n: number): number => {
    if (!lens.absent) return occurrences(texts, token);
    const { echoes, words } = answerOf(state, n, history);
    if (lens.absent.byCount) return Math.max(0, echoes - lens.absent.echoes);
    return words === lens.absent.words || words === FAILED || words === "" ? 0 : Math.max(1, echoes);
  };
  return {
    counts: new Map(callsOf(history).map(({ token, n }) => [n, countOf(token, n)])),
    features: featuresOf(texts, (text) => normalize(text, history.dir)),
  };
}

/** The features that an observer changes by itself, such as a count of reads. */
export function restlessIn(history: History, lens: Lens): Features {
  const [first, second] = ["before", "before-again"].map((label) => observation(history, label));
  return first && second
    ? difference(read(history, first, lens).features, read(history, second, lens).features)
    : new Map();
}

/** Whether the latest reading of a one-call control differs from its first. */
export function hasChanged(history: History): boolean {
  const [before, latest] = [observation(history, "before-again"), eventsOf(history, "state").at(-1)];
  if (!before || !latest) return false;
  const lens = {
    logs: history.scenario?.observe?.files !== undefined && !latest.parts.some(({ role }) => role === "data"),
  };
  const restless = restlessIn(history, lens);
  const changes = difference(read(history, before, lens).features, read(history, latest, lens).features);
  return filter(changes, (feature) => !restless.has(feature)).size > 0;
}
