import { choices } from "../../engine/base/choices.js";
import { quote } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import type { Context, Reply } from "../tool.js";
import { type Place, page, readCursor } from "./page.js";
import type { Views } from "./view.js";

export interface PageRequest {
  id?: string;
  view?: string;
  cursor?: string;
  limit?: number;
}

/** What is being paged through. */
export interface Browsed extends Pick<Place, "more"> {
  views: Views;
  /** How the refusal of an unknown view begins, up to the verb: `r_1 has`. */
  subject: string;
}

/** The page that is asked for: where the cursor points, or else the start of the named view or of the first. */
export async function browse(
  { cursor, limit, ...asked }: PageRequest,
  open: (id: string | undefined) => Browsed | Promise<Browsed>,
  context: Context,
): Promise<Reply> {
  const place: Partial<Place> = cursor ? readCursor(cursor, asked.id, asked.view) : asked;
  const { views, subject, more } = await open(place.id);
  const names = Object.keys(views);
  const view = place.view ?? names[0] ?? "";
  const list = Object.hasOwn(views, view) ? views[view] : undefined;
  if (!list) throw new UserError(`${subject} no view ${quote(view, 60)}. ${choices(view, names)}`);
  return page(list(), { ...place, view, more }, names, limit, context);
}
