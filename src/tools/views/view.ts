import type { JsonObject } from "../../engine/base/json.js";
import type { Context, Reply } from "../tool.js";

export interface Row {
  /** Where the list goes on from. Keys need only be ordered as their view reads them. */
  key: number;
  item: JsonObject;
  /** Default: the item as JSON. */
  line?: string;
}

/** One view of one thing. */
export interface Listing {
  /** What the first page begins with. `bytes` is the room that it may take. */
  head?(bytes: number): Reply<object>;
  /** At most `limit` rows that follow the one with the key `after`. */
  rows(after: number | undefined, limit: number): Row[];
  /** What to say where there are no rows. */
  empty?: string;
}

/** The views of one thing. The first is its default. */
export type Views = Record<string, () => Listing>;

/** A kind of thing that `inspect` can show: its views, or `undefined` where `id` names no such thing. */
export type Subject = (id: string, context: Context) => Views | undefined;

/** Pages through a list, and makes only the rows that are asked for. */
export function lazyRows<T>(items: readonly T[], rowOf: (item: T) => Omit<Row, "key">): Listing["rows"] {
  return (after = 0, limit = items.length) =>
    items.slice(after, after + limit).map((item, index) => ({ ...rowOf(item), key: after + index + 1 }));
}

/** Pages through a list whose items are shown as they are. */
export function rowsOf<T extends object>(items: readonly T[], line?: (item: T) => string): Listing["rows"] {
  return lazyRows(items, (item) => ({ item: item as JsonObject, line: line?.(item) }));
}
