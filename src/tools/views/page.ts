import { type JsonObject, parseJson, sha256, stringifyJson } from "../../engine/base/json.js";
import { quote, visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { visibleStrings } from "../../engine/base/visible-strings.js";
import { callText, PAGE_BYTES, REPLY_BYTES, sizeOf } from "../reply.js";
import type { Context, Reply } from "../tool.js";
import type { Listing, Row } from "./view.js";

const DEFAULT_LIMIT = 50;

export interface Place {
  id?: string;
  view: string;
  after?: number;
  /** The call that goes on from a cursor. Default: `inspect`. */
  more?(cursor: string): string;
}

const checksum = (text: string): string => sha256(text).slice(0, 6);

function writeCursor({ id = "", view, after }: Place): string {
  const text = stringifyJson([id, view, after]);
  return `${checksum(text)}${Buffer.from(text).toString("base64url")}`;
}

/** A cursor knows its own id and view, and refuses to go on in another list. */
export function readCursor(cursor: string, id: string | undefined, view: string | undefined): Place {
  const text = Buffer.from(cursor.slice(6), "base64url").toString();
  const again = "Pass nextCursor exactly as it came, or leave cursor out to start from the first page.";
  if (checksum(text) !== cursor.slice(0, 6))
    throw new UserError(`The cursor ${quote(cursor, 60)} is not one that inspect gave. ${again}`);
  const [ownId, ownView, after] = parseJson(text) as [string, string, number | null];
  if ((id ?? ownId) !== ownId || (view ?? ownView) !== ownView)
    throw new UserError(`The cursor belongs to the view ${ownView} of ${ownId || "the store"}. ${again}`);
  return { id: ownId || undefined, view: ownView, after: after ?? undefined };
}

export function page(
  listing: Listing,
  place: Place,
  views: readonly string[],
  limit: number | undefined,
  context: Context,
): Reply {
  const bytes = context.surface === "cli" ? Number.POSITIVE_INFINITY : limit === undefined ? REPLY_BYTES : PAGE_BYTES;
  const head = place.after === undefined ? listing.head?.(REPLY_BYTES * 0.75) : undefined;
  const wanted = limit ?? DEFAULT_LIMIT;
  const found = listing.rows(place.after, wanted + 1);
  const reply = (rows: readonly Row[]): Reply => {
    const last = rows.at(-1);
    const nextCursor =
      rows.length < found.length ? writeCursor({ ...place, after: last?.key ?? place.after ?? 0 }) : undefined;
    const lines = rows.map(({ item, line }) => (line ?? stringifyJson(item)).split("\n").map(visible).join("\n"));
    const text = [
      head?.text,
      lines.join("\n") || (found.length === 0 && (listing.empty ?? `Nothing in the view ${place.view}.`)),
      [
        nextCursor &&
          `More: ${place.more?.(nextCursor) ?? callText(context, "inspect", { id: place.id, cursor: nextCursor })}`,
        views.length > 1 && `Views: ${views.join(", ")}.`,
      ]
        .filter(Boolean)
        .join("\n"),
    ];
    const data: JsonObject = {
      ...head?.data,
      id: place.id,
      view: place.view,
      views,
      items: rows.map(({ item }) => visibleStrings(item)),
      nextCursor,
    };
    if (found.length === 0) data.note = listing.empty;
    return { data, text: text.filter(Boolean).join("\n\n") };
  };
  // With no head, a page always has one row, so that paging gets on.
  let fits = head ? 0 : Math.min(1, found.length);
  for (let most = Math.min(wanted, found.length); fits < most; ) {
    const middle = Math.ceil((fits + most) / 2);
    if (sizeOf(reply(found.slice(0, middle))) <= bytes) fits = middle;
    else most = middle - 1;
  }
  return reply(found.slice(0, fits));
}
