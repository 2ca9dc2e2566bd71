import { isObject, stringifyJson } from "../../base/json.js";
import type { ApiAnswer } from "../../model/upstream.js";

export function jsonAnswer(status: number, value: unknown, headers: Record<string, string> = {}): ApiAnswer {
  return {
    status,
    headers: { "content-type": "application/json", ...headers },
    body: Buffer.from(stringifyJson(value)),
  };
}

export const emptyAnswer = (status: number): ApiAnswer => ({ status, headers: {}, body: Buffer.alloc(0) });

/** The same answer with nothing in its lists, and with their totals at 0. */
export function withEmptyLists(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  if (!isObject(value)) return value;
  const lengths = Object.values(value).flatMap((item) => (Array.isArray(item) ? item.length : []));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, lengths.includes(item as number) ? 0 : withEmptyLists(item)]),
  );
}
