import { isNumeric, isObject } from "../base/json.js";
import { afterNames, inAddresses } from "./embedded.js";
import { heldIn, numberHeldIn, spreads } from "./field-names.js";
import { credentialFieldsIn, fieldOf } from "./fields.js";
import { formsOf } from "./forms.js";
import { isFieldLabel, labelOf, REDACTED } from "./labels.js";
import { isInsideNumber, markerAt } from "./numbers.js";
import { findShapes, shapesIn } from "./shapes.js";
import { type Hit, replaceSpans, TextIndex } from "./text-index.js";
import { holdsMarker, isPlainWord, type Secret, SHORT } from "./values.js";

const LARGE = 10_000;

/** A piece of a large text keeps all of that text in memory, and its copy does not. */
const detached = (text: string): string => Buffer.from(text, "utf16le").toString("utf16le");

/** Replaces known secrets, and anything shaped like a credential, with `[redacted:NAME]`. */
export class Redactor {
  /** Every spelling of what is replaced wherever it stands. */
  private readonly everywhere = new TextIndex<{ label: string; isGiven: boolean }>();
  /** The label of each value that is known. Those that are not in `everywhere` are replaced only after a telling name. */
  private readonly labels = new Map<string, string>();
  private hasConfined = false;
  /** In traffic: how many values have come under each field's name. */
  private readonly counts = new Map<string, number>();
  /** A large state comes twice in a row: in the observer's reply, and as the reading. */
  private last: { text: string; known: number; result: string } | undefined;

  /** Of two names for one value, the later is used. */
  constructor(readonly secrets: readonly Secret[] = []) {
    for (const { name, value } of secrets) this.labels.set(value, name);
    for (const { name, value } of secrets.toReversed()) this.spread(value, name, true);
  }

  knows(value: string): boolean {
    return this.labels.has(value);
  }

  /**
   * Adds credentials that came to light on the way, any number of them. A value keeps its first label, and what is
   * redacted anyway keeps that name. `confines` picks those to replace only after a telling name.
   */
  learn(
    found: readonly Secret[],
    label: (secret: Secret) => string = ({ name }) => name,
    confines?: (value: string) => boolean,
  ): void {
    for (const secret of found)
      if (!this.knows(secret.value) && !this.covers(secret.value))
        this.remember(secret, label(secret), confines?.(secret.value));
  }

  text(text: string): string {
    if (this.last?.text === text && this.last.known === this.labels.size) return this.last.result;
    let result = replaceSpans(text, this.knownIn(text), (hit) => markerAt(text, hit, hit.entry.label));
    if (this.hasConfined) {
      const confined = afterNames(result).filter(({ value }) => this.knows(value));
      const before = result;
      result = replaceSpans(before, confined, (one) => markerAt(before, one, this.labels.get(one.value) ?? one.name));
    }
    for (const { name, pattern, loose } of shapesIn(result))
      result = result.replace(pattern, (found) => (loose && holdsMarker(found) ? found : `[redacted:${name}]`));
    result = replaceSpans(
      result,
      inAddresses(result),
      ({ name, value }) => `[redacted:${this.labels.get(value) ?? name}]`,
    );
    if (text.length > LARGE) this.last = { text, known: this.labels.size, result };
    return result;
  }

  /** Where the given secrets, and anything shaped or placed like one, stand in a text. They may overlap. */
  spansIn(text: string): Array<{ start: number; end: number; label: string }> {
    return [
      ...this.knownIn(text).map(({ start, end, entry }) => ({ start, end, label: entry.label })),
      ...findShapes(text).map(({ shape, value, start }) => ({ start, end: start + value.length, label: shape.name })),
      ...inAddresses(text).map(({ start, end, name }) => ({ start, end, label: name })),
    ];
  }

  /** A redacted copy of any JSON value. */
  value<T>(value: T): T {
    return this.copy(value, "") as T;
  }

  /**
   * A redacted copy of real traffic, whose credentials are known from then on. Those of one field's name are numbered
   * from the second, so that a replay and a plan can tell which of them a client sent back.
   */
  traffic<T>(value: T, from: "client" | "server" = "server"): T {
    return this.learnFrom(value, from).value(value);
  }

  /** The first half of `traffic`. */
  learnFrom(value: unknown, from: "client" | "server"): this {
    for (const secret of credentialFieldsIn(value, from)) {
      if (this.knows(secret.value)) continue;
      const name = labelOf(secret.name);
      const count = (this.counts.get(name) ?? 0) + 1;
      this.counts.set(name, count);
      this.remember(secret, count === 1 ? name : `${name}#${count}`);
    }
    return this;
  }

  private remember(secret: Secret, label: string, isConfined: boolean = false): void {
    const value = detached(secret.value);
    this.labels.set(value, label);
    if (spreads(secret) && !isConfined) this.spread(value, label, false);
    else this.hasConfined = true;
  }

  private spread(value: string, label: string, isGiven: boolean): void {
    const entry = { label, isGiven };
    const mayBeWord = !isGiven || isFieldLabel(label);
    for (const form of formsOf(value))
      this.everywhere.add(form, entry, form.length < SHORT || (mayBeWord && isPlainWord(form)));
  }

  /** Whether the value holds a given secret or a credential's shape, which a check of leaks must see by its own name. */
  private covers(value: string): boolean {
    return findShapes(value).length > 0 || this.everywhere.find(value).some(({ entry }) => entry.isGiven);
  }

  /** Steps over earlier replacements, so that redacting twice changes nothing. */
  private knownIn(text: string): Array<Hit<{ label: string }>> {
    const hits = this.everywhere.find(text).filter(({ start, end }) => !isInsideNumber(text, start, end));
    if (hits.length === 0 || !text.includes("[redacted:")) return hits;
    const earlier = [...text.matchAll(REDACTED)].map(({ 0: marker, index }) => [index, index + marker.length] as const);
    let next = 0;
    return hits.filter(({ start }) => {
      while ((earlier[next]?.[1] ?? Number.POSITIVE_INFINITY) <= start) next++;
      return start < (earlier[next]?.[0] ?? Number.POSITIVE_INFINITY);
    });
  }

  private copy(value: unknown, field: string): unknown {
    if (typeof value === "string") return this.inField(value, field);
    if (isNumeric(value)) {
      const digits = String(value);
      if (this.everywhere.has(digits)) return this.text(digits);
      const label = this.hasConfined && this.labels.get(digits);
      return label && numberHeldIn(field, digits) ? `[redacted:${label}]` : value;
    }
    if (Array.isArray(value)) return value.map((item) => this.copy(item, field));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key.length < SHORT || isPlainWord(key) ? key : this.text(key),
        this.copy(item, fieldOf(key, field)),
      ]),
    );
  }

  private inField(text: string, field: string): string {
    const held = this.hasConfined ? heldIn(field, text) : undefined;
    const label = held && this.labels.get(held);
    return held && label ? `${text.slice(0, -held.length)}[redacted:${label}]` : this.text(text);
  }
}
