// The other tools that a drafted scenario needs: one that makes what the call names, and one that shows its effect.
import type { JsonObject } from "../../base/json.js";
import { escapePlaceholders } from "../placeholders.js";
import type { Catalog, Entry } from "./catalog.js";
import { isId, nounsOf } from "./names.js";

const SEARCHES = ["q", "query", "search", "text", "term", "keyword"];

const shared = (nouns: Iterable<string>, other: Entry): number =>
  [...nouns].filter((noun) => other.nouns.has(noun)).length;

/** The tool that makes what an argument names, as `create_note` does for `noteId`, or for the `id` of `delete_note`. */
export function makerOf(entry: Entry, argument: string, catalog: Catalog): Entry | undefined {
  // A tool that is given an id acts on that, and its other names and titles are new text.
  if (!isId(argument) && entry.takesId) return undefined;
  const nouns = nounsOf(argument);
  const makers = catalog.makers.near([...nouns, ...entry.nouns], [argument]).filter((other) => other !== entry);
  const isQualified = nouns.length > 1;
  const byArgument = isQualified ? makers.find((other) => shared(nouns, other) > 0) : undefined;
  if (entry.verb === "creates") return entry.needsAnother || shared(nouns, entry) === 0 ? byArgument : undefined;
  const related = makers.filter(({ verb, required }) => verb === "creates" && (!isQualified || required.has(argument)));
  const choices = isId(argument) ? makers : entry.verb ? related : [];
  return (
    byArgument ??
    related.find((other) => shared(entry.nouns, other) > 0) ??
    (choices.length === 1 ? choices[0] : undefined)
  );
}

/** The tool that is likeliest to show the effect of a call with the arguments `given`, and what to call it with. */
export function readerOf(
  entry: Entry,
  given: JsonObject,
  catalog: Catalog,
): { reader: Entry; arguments?: JsonObject } | undefined {
  const keys = Object.keys(given);
  const searches = JSON.stringify(given).includes("{{token}}") ? SEARCHES : [];
  const isGiven = (key: string): boolean => Object.hasOwn(given, key);
  // A reader's argument can be filled if the call has it too, or if it is a search.
  const valueFor = (key: string): unknown =>
    (isGiven(key) ? given[key] : undefined) ?? (searches.includes(key) ? "{{token}}" : undefined);
  const candidates = catalog.readers.near(entry.nouns, [...keys, ...searches]).flatMap((reader) => {
    if (reader === entry || reader.required.size > keys.length + searches.length) return [];
    const needed = [...reader.required].map(escapePlaceholders);
    if (needed.some((key) => valueFor(key) === undefined)) return [];
    const fit = needed.length === 0 ? 2 : needed.length * (needed.every(isGiven) ? 1.5 : 1);
    const score = 3 * shared(entry.nouns, reader) + fit + reader.breadth;
    return score > 0 ? { reader, needed, score } : [];
  });
  const [best] = candidates.sort((a, b) => b.score - a.score || a.reader.order - b.reader.order);
  if (!best) return undefined;
  const filled = best.needed.map((key) => [key, valueFor(key)]);
  return { reader: best.reader, arguments: filled.length > 0 ? Object.fromEntries(filled) : undefined };
}
