// JSON that keeps the digits of integers above 2^53, such as 64-bit ids. Node 20 gives a reviver no source text and has
// no raw JSON, so such an integer passes the built-in functions as a marked string. It is in this, the lowest layer,
// because the store reads and writes JSON too; the engine takes it from base/json.ts.
import { randomUUID } from "node:crypto";

/** No shorter integer loses a digit. */
const FEWEST_DIGITS = 16;
/** Never leaves this module, so no text can pose as a marked one. */
const MARK = `integer-${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

const instances = new Map<string, WeakRef<BigInteger>>();
const collected = new FinalizationRegistry<string>((digits) => {
  if (!instances.get(digits)?.deref()) instances.delete(digits);
});

/** Set while `stringifyJson` runs. */
let writing: { marked: boolean } | undefined;

/**
 * An integer that a `number` would print with other digits. There is one instance for each value, so `===`, sets and
 * maps work as for numbers. It is not a `bigint`, which `JSON.stringify` throws on: there this gives its digits as a string.
 */
export class BigInteger {
  readonly #digits: string;

  private constructor(digits: string) {
    this.#digits = digits;
  }

  /** The integer with these digits, as a plain number wherever that prints them. */
  static of(integer: string | bigint): BigInteger | number {
    const digits = String(integer);
    if (digits.length < FEWEST_DIGITS || String(Number(digits)) === digits) return Number(digits);
    const known = instances.get(digits)?.deref();
    if (known) return known;
    const made = new BigInteger(digits);
    instances.set(digits, new WeakRef(made));
    collected.register(made, digits);
    return made;
  }

  /** False spares a search through a value, in the many processes that never meet one. */
  static get anyExists(): boolean {
    return instances.size > 0;
  }

  toString(): string {
    return this.#digits;
  }

  /** Rounded. */
  valueOf(): number {
    return Number(this.#digits);
  }

  toJSON(): string {
    if (!writing) return this.#digits;
    writing.marked = true;
    return MARK + this.#digits;
  }
}

const asJson = (value: unknown): unknown => (value instanceof BigInteger ? value.toJSON() : value);

/** `JSON.stringify`, with each `BigInteger` as a number. A `replacer` may return one, and must pass on the text that it is given for one. */
export function stringifyJson(
  value: unknown,
  replacer?: ((key: string, value: unknown) => unknown) | null,
  indent?: number,
): string {
  const outer = writing;
  const own = { marked: false };
  writing = own;
  try {
    const text = JSON.stringify(value, replacer ? (key, item) => asJson(replacer(key, item)) : undefined, indent);
    return own.marked ? text.replace(MARKED, "$1") : text;
  } finally {
    writing = outer;
  }
}

/** `JSON.parse`, with a `BigInteger` wherever a number would lose digits. */
export function parseExactJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  let [marked, copied] = ["", 0];
  for (const [start, end] of bigIntegersIn(text)) {
    marked += `${text.slice(copied, start)}"${MARK}${text.slice(start, end)}"`;
    copied = end;
  }
  return copied === 0 ? rounded : revive(JSON.parse(marked + text.slice(copied)));
}

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;

/** Where they start and end in a valid JSON text. Any run of enough digits covers one of the characters that this looks at. */
function bigIntegersIn(text: string): Array<[start: number, end: number]> {
  const found: Array<[number, number]> = [];
  let isInString: ((at: number) => boolean) | undefined;
  for (let at = FEWEST_DIGITS - 1; at < text.length; at += FEWEST_DIGITS) {
    if (!isDigit(text.charCodeAt(at))) continue;
    let [start, end] = [at, at + 1];
    while (start > 0 && isDigit(text.charCodeAt(start - 1))) start--;
    while (end < text.length && isDigit(text.charCodeAt(end))) end++;
    at = end;
    if (end - start < FEWEST_DIGITS) continue;
    if (text[start - 1] === "-") start--;
    // Anything else makes them part of a fraction, an exponent or a text.
    if (/[^\s:,[]/.test(text[start - 1] ?? "") || /[^\s,\]}]/.test(text[end] ?? "")) continue;
    const digits = text.slice(start, end);
    if (String(Number(digits)) === digits) continue;
    isInString ??= stringFinder(text);
    if (!isInString(start)) found.push([start, end]);
  }
  return found;
}

/** Tells whether an offset is inside a string. It must be asked about rising offsets. */
function stringFinder(text: string): (at: number) => boolean {
  let [inside, quote] = [false, text.indexOf('"')];
  return (at) => {
    for (; quote !== -1 && quote < at; quote = text.indexOf('"', quote + 1)) {
      let backslashes = 0;
      while (text[quote - 1 - backslashes] === "\\") backslashes++;
      if (backslashes % 2 === 0) inside = !inside;
    }
    return inside;
  };
}

/** In place, and with no recursion: `JSON.parse` takes any depth. */
function revive(value: unknown): unknown {
  const root = { value };
  const open: object[] = [root];
  for (let holder = open.pop(); holder; holder = open.pop()) {
    for (const [key, item] of Object.entries(holder)) {
      if (typeof item === "object" && item !== null) open.push(item);
      else if (typeof item === "string" && item.startsWith(MARK))
        (holder as Record<string, unknown>)[key] = BigInteger.of(item.slice(MARK.length));
    }
  }
  return root.value;
}
