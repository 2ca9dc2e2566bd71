import { isObject } from "../base/json.js";
import { escapeRegExp } from "../base/quote.js";
import { credentialFieldsIn, heldIn } from "./fields.js";
import type { Secret } from "./names.js";
import { findShapes, shapesIn } from "./shapes.js";

/** A secret below this length could be part of any word, or a field of the protocol. */
const SHORT = 8;
const LARGE = 10_000;

const MOST_LEARNED = 256;
const LONGEST_LEARNED = 4096;

export const REDACTED: RegExp = /\[redacted:([^\]]{1,80})\]/g;

function patternOf(form: string): string {
  return form.length < SHORT
    ? `(?:(?<![A-Za-z_])|(?<=\\\\[nrt]))${escapeRegExp(form)}(?![A-Za-z_])`
    : escapeRegExp(form);
}

/** Whether a field's value, however ordinary it looks, can be replaced in all other text too. */
function isDistinct({ name, value }: Secret): boolean {
  return value.length >= SHORT && value.length <= LONGEST_LEARNED && value.toLowerCase() !== name.toLowerCase();
}

const labelOf = (field: string): string => field.replace(/[^\w-]/g, "_").slice(-60);

/** Replaces known secrets, and anything shaped like a credential, with `[redacted:NAME]`. */
export class Redactor {
  private readonly names = new Map<string, string>();
  private readonly learned = new Map<string, Secret>();
  private known: RegExp | undefined;
  /** A large state comes twice in a row: in the observer's reply, and as the reading. */
  private last: { text: string; known: RegExp | undefined; result: string } | undefined;

  constructor(readonly secrets: readonly Secret[] = []) {
    this.compile();
  }

  /** Adds secrets that came to light on the way. Past a limit, those seen longest ago are dropped. */
  learn(found: readonly Secret[]): void {
    // What is redacted anyway keeps its name.
    this.remember(found.filter(({ value }) => !this.covers(value)));
  }

  /** One value keeps one name, the first, so that a plan can tell where a client got it. */
  private remember(found: readonly Secret[]): void {
    const fresh = found.filter(({ value }) => !this.learned.has(value)).reverse();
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
    if (this.last?.text === text && this.last.known === this.known) return this.last.result;
    const named = (found: string): string => (this.names.has(found) ? `[redacted:${this.names.get(found)}]` : found);
    let result = this.known ? text.replace(this.known, named) : text;
    for (const { name, pattern } of shapesIn(result)) result = result.replace(pattern, `[redacted:${name}]`);
    if (text.length > LARGE) this.last = { text, known: this.known, result };
    return result;
  }

  /** A redacted copy of any JSON value. */
  value<T>(value: T): T {
    return this.copy(value, "", (text) => this.text(text)) as T;
  }

  /**
   * A redacted copy of real traffic. A person's password can look like any text, so a field's name is enough: it is
   * emptied, and its value is known from then on, wherever it shows. A trial cannot go that far, because its checks
   * must read a reply such as `{"password": "is required"}`.
   */
  traffic<T>(value: T): T {
    const isGiven = (held: string): boolean => this.secrets.some((secret) => secret.value === held);
    const found = credentialFieldsIn(value, isDistinct).filter((field) => !isGiven(field.value));
    this.remember(found.map((field) => ({ ...field, name: labelOf(field.name) })));
    return this.copy(value, "", (text, field) => {
      const held = heldIn(field, text);
      if (held === undefined || isGiven(held)) return this.text(text);
      return `${text.slice(0, text.length - held.length)}[redacted:${this.learned.get(held)?.name ?? labelOf(field)}]`;
    }) as T;
  }

  private copy(value: unknown, field: string, redact: (text: string, field: string) => string): unknown {
    if (typeof value === "string") return redact(value, field);
    if (typeof value === "number") return this.names.has(String(value)) ? this.text(String(value)) : value;
    if (Array.isArray(value)) return value.map((item) => this.copy(item, field, redact));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key.length < SHORT ? key : this.text(key),
        this.copy(item, key, redact),
      ]),
    );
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
