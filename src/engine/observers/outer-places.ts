// The folders beside `{{dir}}` that are state too, for a confined target: its home, its temporary folder, and the layer
// that takes its writes to the disk. A file there is named from its place, as `~/notes.json`.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

export interface OuterPlace {
  name: "~" | "@tmp" | "@project" | "@disk";
  /** Where its files are for us. */
  folder: string;
  /** Where they are for the target. */
  seenAs: string;
}

export interface OuterPlaces {
  /** The more specific first. */
  places: OuterPlace[];
  /** What the target sees there and is no state of its own. */
  hidden: string[];
}

/** They are noted beside the folder, so that whatever reads a folder needs only its path. */
const noteOf = (dir: string): string => join(dirname(dir), "places.json");

export function noteOuterPlaces(dir: string, places: OuterPlaces): void {
  writeFileSync(noteOf(dir), JSON.stringify(places));
}

export function outerPlacesOf(dir: string): OuterPlaces {
  return existsSync(noteOf(dir)) ? JSON.parse(readFileSync(noteOf(dir), "utf8")) : { places: [], hidden: [] };
}

/** From `folder`, with `/`. Absent where it is not inside. */
export function below(folder: string, path: string): string | undefined {
  const from = relative(folder, path);
  return isAbsolute(from) || from.split(sep)[0] === ".." ? undefined : from.replaceAll(sep, "/");
}

function placeOf(dir: string, name: string): { place: OuterPlace; rest: string } | undefined {
  const [first, ...rest] = name.split("/");
  const place = /^[~@]/.test(name) ? outerPlacesOf(dir).places.find((one) => one.name === first) : undefined;
  return place && { place, rest: rest.join("/") };
}

/** Where a file of the state is for us. */
export function pathIn(dir: string, name: string): string {
  const outer = placeOf(dir, name);
  return outer ? join(outer.place.folder, outer.rest) : join(dir, name);
}

/** The real file that one in the layer is a copy of, if there is one. */
export function originalOf(dir: string, name: string): string | undefined {
  const outer = placeOf(dir, name);
  const path = outer && outer.place.folder !== outer.place.seenAs ? join(outer.place.seenAs, outer.rest) : undefined;
  return path && existsSync(path) ? path : undefined;
}

/** The name in the state of a path as the target sees it. Absent where it is no part of that. */
export function nameIn(dir: string, path: string): string | undefined {
  const own = below(dir, path);
  if (own !== undefined) return own || undefined;
  const { places, hidden } = outerPlacesOf(dir);
  const place = places.find(({ seenAs }) => below(seenAs, path));
  const isHidden = place?.folder !== place?.seenAs && hidden.some((folder) => below(folder, path) !== undefined);
  return place && !isHidden ? `${place.name}/${below(place.seenAs, path)}` : undefined;
}
