// JSON that keeps the digits of integers above 2^53, such as 64-bit ids. Node 20 gives a reviver no source text and has
// no raw JSON, so such an integer passes the built-in functions as a marked string. It is in this, the lowest layer,
// because the store reads and writes JSON too; the engine takes it from base/json.ts.

/** No shorter integer loses a digit. */
const FEWEST_DIGITS = 16;
/** Any other neighbour makes the digits part of a fraction, an exponent or a text. */
const LONG_INTEGER = new RegExp(String.raw`(?<![^\s:,[])-?\d{${FEWEST_DIGITS}}\d*(?![^\s,\]}])`, "g");
/** Never leaves this module, so no text can pose as a marked one. */
const MARK = `integer-${[1, 2].map(() => Math.random().toString(36).slice(2)).join("-")}:`;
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
  if (!holdsUnsafeNumber(rounded)) return rounded;
  const isInString = stringFinder(text);
  const marked = text.replace(LONG_INTEGER, (digits, at: number) =>
    String(Number(digits)) === digits || isInString(at) ? digits : `"${MARK}${digits}"`,
  );
  return marked.length === text.length ? rounded : revive(JSON.parse(marked));
}

/** Most JSON has none, and this walk is all that it pays. It does not recurse: `JSON.parse` takes any depth. */
function holdsUnsafeNumber(value: unknown): boolean {
  const open: object[] = [];
  const isUnsafe = (item: unknown): boolean => {
    if (typeof item === "number") return Math.abs(item) > Number.MAX_SAFE_INTEGER;
    if (typeof item === "object" && item !== null) open.push(item);
    return false;
  };
  if (isUnsafe(value)) return true;
  for (let holder = open.pop(); holder; holder = open.pop()) {
    if (!Array.isArray(holder)) {
      for (const key in holder) if (isUnsafe((holder as Record<string, unknown>)[key])) return true;
    } else if (holder.some(isUnsafe)) return true;
  }
  return false;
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

/** In place, and at any depth. */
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
