// The parts of a state that show which calls were applied, and how many of them each keeps.
import type { Measure } from "../measure.js";
import type { Place } from "../places.js";
import { type Samples, type Step, tokenCount } from "./samples.js";

/**
 * What the series showed. `all`: every call stays. `newest`, `oldest`, `last-slot` (the oldest, and the newest in the
 * last place) and `some`: a fixed number does. `gaps`: calls stay, but some never show. `irregular`: none of these.
 * `unknown`: there was no series. `given`: a plan or a regression says how many stay.
 */
type Retention = "all" | "newest" | "oldest" | "last-slot" | "some" | "given" | "gaps" | "irregular" | "unknown";

export interface TokenPart {
  name: string;
  /** More than one where a call's record moves, as from a journal into a snapshot. */
  places: Place[];
  source: string;
  retention: Retention;
  /** How many calls it must hold, if that many were acknowledged. */
  keeps: number;
  /** The fewest and the most times that one applied call shows in it. */
  least: number;
  most: number;
  /** The same call, made again, shows again. */
  repeats?: boolean;
  /** It still showed the call after a restart, or no restart was tried. */
  durable: boolean;
  appendOnly: boolean;
  ownFile: boolean;
}

/** A record that is moving between places may be in both. */
export const countIn = (measure: Measure | undefined, places: readonly Place[], n: number): number =>
  Math.max(0, ...places.map((place) => tokenCount(measure, place, n)));

function retentionIn(steps: readonly Step[], places: readonly Place[]): { retention: Retention; keeps: number } {
  const shown = steps.map(({ calls, measure }) => calls.map(({ n }) => countIn(measure, places, n) > 0));
  const sizes = shown.map((flags) => flags.filter(Boolean).length);
  const keeps = sizes.at(-1) ?? 0;
  if (keeps === steps.length) return { retention: "all", keeps: Number.POSITIVE_INFINITY };
  if (keeps > 0 && sizes.every((size, index) => size === Math.min(index + 1, keeps))) {
    const holds = (from: number, to?: number): boolean => shown.every((flags) => flags.slice(from, to).every(Boolean));
    if (holds(-keeps)) return { retention: "newest", keeps };
    return { retention: holds(0, keeps) ? "oldest" : holds(0, keeps - 1) && holds(-1) ? "last-slot" : "some", keeps };
  }
  const stays = shown.every((flags, index) => flags.every((flag, call) => !flag || (shown[index + 1]?.[call] ?? true)));
  // One that has only fallen behind at the end, like a snapshot that is taken now and then, has no gap.
  const hasGap = (shown.at(-1) ?? []).slice(0, keeps).includes(false);
  return { retention: stays && hasGap ? "gaps" : "irregular", keeps: Number.POSITIVE_INFINITY };
}

function partOf(places: Place[], samples: Samples): TokenPart {
  const { once, series, twice, restarted, sources } = samples;
  const found = series.filter((steps) => steps.length > 0).map((steps) => retentionIn(steps, places));
  const kept = found.find(({ retention }) => retention !== "all") ?? found[0];
  const counts = [
    ...[once, twice?.[0]].map((measure) => countIn(measure, places, 1)),
    ...series.flat().flatMap(({ calls, measure }) => calls.map(({ n }) => countIn(measure, places, n))),
  ].filter((count) => count > 0);
  return {
    name: places[0]?.name ?? "",
    places,
    source: places[0]?.source ?? "",
    ...(kept ?? { retention: "unknown", keeps: 1 }),
    least: Math.min(...counts),
    most: Math.max(...counts),
    repeats: twice && countIn(twice[1], places, 1) > countIn(twice[0], places, 1),
    durable: !restarted || countIn(restarted, places, 1) > 0,
    appendOnly: places.every(({ source }) => sources.appendOnly.has(source)),
    ownFile: places.some(({ ownFile }) => ownFile),
  };
}

export interface TokenParts {
  parts: TokenPart[];
  /** Places that hold tokens and are no part, each with why. */
  passedOver: Array<{ place: Place; reason: string }>;
}

/** `logs` are the sources that are known to hold no state. */
export function inferTokenParts(samples: Samples, logs: ReadonlySet<string>): TokenParts {
  const places = [...new Set(samples.all.flatMap(({ tokens }) => [...tokens.keys()]))].filter(
    ({ source }) => !logs.has(source),
  );
  const isFresh = (place: Place): boolean => tokenCount(samples.once, place, 1) > 0;
  let parts = places.filter(isFresh).map((place) => partOf([place], samples));
  let late = places.filter((place) => !isFresh(place));

  // Records may leave one place for another: from a journal into a snapshot, or from a list into its archive.
  const isWhole = (part: TokenPart): boolean => ["all", "unknown"].includes(part.retention) && part.durable;
  if (late.length > 0 && !parts.some((part) => isWhole(part) && !part.appendOnly)) {
    const before = parts;
    parts = parts.map((part) => {
      const merged = isWhole(part) ? part : partOf([...part.places, ...late], samples);
      return isWhole(merged) ? merged : part;
    });
    if (parts.some((part, index) => part !== before[index])) late = [];
  }

  const kept = parts.some((part) => part.retention === "all" && !part.appendOnly);
  const drifting = parts.filter(({ retention }) => kept && retention === "irregular");
  return {
    parts: parts.filter((part) => !drifting.includes(part)),
    passedOver: [
      ...late.map((place) => ({
        place,
        reason: "It does not show a call when that is acknowledged, as with a backup.",
      })),
      ...drifting.flatMap((part) =>
        part.places.map((place) => ({ place, reason: "It holds calls by no rule, and another part holds them all." })),
      ),
    ],
  };
}
