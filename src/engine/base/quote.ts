import { stringifyJson } from "../../../store/exact-json.js";

/** Control, format (direction, zero-width, tag) and line-separator characters, and lone surrogates. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line in which nothing can hide, move the cursor or reverse the text. Valid JSON stays valid JSON. */
export function visible(text: string): string {
  return text.replace(
    HIDDEN,
    (hidden) =>
      SHORT[hidden] ?? hidden.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** The start of a text, saying how much was cut. Redact first: half of a secret is no longer recognised. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "");
  return `${kept}… (${text.length - kept.length} more characters)`;
}

/** What a target wrote, as data: quoted, bounded and visible. */
export function quote(text: string, limit: number = 200): string {
  const kept = text.length <= limit ? text : text.slice(0, limit);
  const cut = text.length > limit ? `… (${text.length - limit} more characters)` : "";
  return `${visible(JSON.stringify(kept))}${cut}`;
}

/** The end of a text, quoted like `quote`. */
export function quoteEnd(text: string, limit: number): string {
  return `${text.length > limit ? "…" : ""}${quote(text.slice(-limit), limit)}`;
}

/** A name that a target chose, such as a tool's, made safe to show without quotes. */
export function named(name: unknown): string {
  // `String` may throw on an object or a list.
  const text = typeof name === "object" ? stringifyJson(name) : String(name);
  return visible(clip(text, 80)).replaceAll('"', "'");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few, and how many more there are. */
export function firstFew(items: readonly (string | number)[], most: number): string {
  return `${items.slice(0, most).join(", ")}${items.length > most ? ` and ${items.length - most} more` : ""}`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1).replace(/\.0$/, "")} s`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
