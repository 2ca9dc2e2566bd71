import { isObject } from "../base/json.js";
import { escapeRegExp } from "../base/quote.js";
import type { Secret } from "./names.js";
import { findShapes, SHAPES } from "./shapes.js";

/** A secret below this length could be part of any word, or a field of the protocol. */
const SHORT = 8;

const MOST_LEARNED = 256;

export const REDACTED: RegExp = /\[redacted:([^\]]{1,80})\]/g;

function patternOf(form: string): string {
  return form.length < SHORT
    ? `(?:(?<![A-Za-z_])|(?<=\\\\[nrt]))${escapeRegExp(form)}(?![A-Za-z_])`
    : escapeRegExp(form);
}

/** Replaces known secrets, and anything shaped like a credential, with `[redacted:NAME]`. */
export class Redactor {
  private readonly names = new Map<string, string>();
  private readonly learned = new Map<string, Secret>();
  private known: RegExp | undefined;

  constructor(readonly secrets: readonly Secret[] = []) {
    this.compile();
  }

  /** Adds secrets that came to light on the way. Past a limit, those seen longest ago are dropped. */
  learn(found: readonly Secret[]): void {
    // What is redacted anyway keeps its name.
    const fresh = found.filter(({ value }) => !this.learned.has(value) && !this.covers(value));
    const again = found.flatMap(({ value }) => this.learned.get(value) ?? []);
    for (const secret of [...again, ...fresh]) {
      this.learned.delete(secret.value);
      this.learned.set(secret.value, secret);
    }
    if (fresh.length === 0) return;
    for (const value of [...this.learned.keys()].slice(0, -Math.max(MOST_LEARNED, found.length)))
      this.learned.delete(value);
    this.compile();
  }

  /** Whether the value holds a given secret or a credential's shape, or is redacted already. */
  private covers(value: string): boolean {
    return (
      value.includes("[redacted:") ||
      findShapes(value).length > 0 ||
      this.secrets.some((secret) => value.includes(secret.value))
    );
  }

  private compile(): void {
    this.names.clear();
    for (const { name, value } of [...this.learned.values(), ...this.secrets])
      for (const form of formsOf(value)) this.names.set(form, name);
    const longestFirst = [...this.names.keys()].sort((a, b) => b.length - a.length);
    // The first choice steps over earlier replacements, so that redacting twice changes nothing.
    const source = [REDACTED.source, ...longestFirst.map(patternOf)].join("|");
    this.known = this.names.size > 0 ? new RegExp(source, "g") : undefined;
  }

  text(text: string): string {
    const named = (found: string): string => (this.names.has(found) ? `[redacted:${this.names.get(found)}]` : found);
    let result = this.known ? text.replace(this.known, named) : text;
    for (const { name, pattern } of SHAPES) result = result.replace(pattern, `[redacted:${name}]`);
    return result;
  }

  /** A redacted copy of any JSON value. */
  value<T>(value: T): T {
    if (typeof value === "string") return this.text(value) as T;
    if (typeof value === "number") return this.names.has(String(value)) ? (this.text(String(value)) as T) : value;
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as T;
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key.length < SHORT ? key : this.text(key), this.value(item)]),
    ) as T;
  }
}

/** The ways in which programs commonly print a value. Output is redacted by the line, so each line counts too. */
function formsOf(value: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const encoded = value.length >= SHORT ? [Buffer.from(value).toString("base64").replace(/=+$/, "")] : [];
  const lines = value.split(/\r?\n/).filter((line) => line.length >= SHORT && !line.startsWith("-----"));
  const query = new URLSearchParams({ "": value }).toString().slice(1);
  return [
    value,
    escaped(value),
    escaped(escaped(value)),
    query,
    query.replaceAll("+", "%20"),
    encodeURIComponent(Buffer.from(value).toString()),
    ...encoded,
    ...lines,
  ];
}
