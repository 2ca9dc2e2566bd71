import { z } from "zod/v3";
import { validate } from "../engine/base/validate.js";
import type { Context } from "../tools/tool.js";

/** One thing that the page can ask for or do. The browser's code takes its types from here. */
export interface Route<Input = never, Output = unknown> {
  answer(given: unknown, context: Context): Promise<Output>;
  /** Never set: it carries the type. */
  input?: Input;
}

export function route<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  handle: (input: z.output<z.ZodObject<Shape>>, context: Context) => Output | Promise<Output>,
): Route<z.input<z.ZodObject<Shape>>, Output> {
  const schema = z.object(shape).strict();
  return { answer: async (given, context) => handle(validate(schema, given, "The request"), context) };
}

/** How many items of a list are sent at a time. */
export const PAGE = 25;

/** Where a list goes on from, as the page before gave it in `next`. */
export const after = z.coerce.number().int().min(0).optional();

/** What is in the store. It can name no file. */
export const storedId = z.string().regex(/^(r|f|t|rec)_[\w-]{1,64}$/, "must be an id, such as r_8Kq2mW4x");

export interface Page<Item> {
  items: Item[];
  next?: number;
}

/** `rows` holds one more than a page, if there is one more. */
export function pageOf<Row, Item>(
  rows: readonly Row[],
  keyOf: (row: Row) => number,
  itemOf: (row: Row) => Item,
): Page<Item> {
  const shown = rows.slice(0, PAGE);
  const last = rows.length > PAGE ? shown.at(-1) : undefined;
  return { items: shown.map(itemOf), next: last && keyOf(last) };
}

/** A page of a list that is in memory. */
export function sliceOf<Item>(all: readonly Item[], from: number = 0): Page<Item> {
  return { items: all.slice(from, from + PAGE), next: from + PAGE < all.length ? from + PAGE : undefined };
}
