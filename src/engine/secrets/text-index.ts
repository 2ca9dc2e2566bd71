/** Texts are looked up by their first characters, so none may be shorter than this. */
const WINDOW = 4;
const FILTER_BITS = 18;

/** Stands before a whole word: no letter, unless that ends an escape such as `\n`, `%3A` or a terminal colour. */
const BEFORE_WORD = /(?:^|[^A-Za-z_]|\\[nrt]|%[0-9A-Fa-f]{2}|\[[0-9;]{1,12}m)$/;
const LONGEST_ESCAPE = 14;

export interface Hit<T> {
  start: number;
  end: number;
  entry: T;
}

/** Shifts one character into a window's key, and the oldest out. */
const shifted = (key: number, code: number): number => (key << 8) | (code & 0xff);
const slotOf = (key: number): number => Math.imul(key, 0x9e3779b1) >>> (32 - FILTER_BITS);

/**
 * Finds any of a growing set of texts. Adding one takes constant time, and a search takes time by the length of
 * what is searched, not by the size of the set. A regular expression or an automaton would be rebuilt at each addition.
 */
export class TextIndex<T> {
  private readonly entries = new Map<string, { entry: T; wholeWord: boolean }>();
  /** For each beginning, the lengths of the texts that have it, longest first. */
  private readonly lengths = new Map<number, number[]>();
  /** Rules out most places without a look at the maps. */
  private filter: Uint8Array | undefined;

  get size(): number {
    return this.entries.size;
  }

  has(text: string): boolean {
    return this.entries.has(text);
  }

  /** A text keeps its first entry. With `wholeWord`, it is not found inside a longer word. */
  add(text: string, entry: T, wholeWord: boolean = false): void {
    if (text.length < WINDOW || this.entries.has(text)) return;
    this.entries.set(text, { entry, wholeWord });
    let key = 0;
    for (let at = 0; at < WINDOW; at++) key = shifted(key, text.charCodeAt(at));
    const lengths = this.lengths.get(key) ?? [];
    if (!lengths.includes(text.length))
      this.lengths.set(
        key,
        [...lengths, text.length].sort((a, b) => b - a),
      );
    this.filter ??= new Uint8Array(1 << FILTER_BITS);
    this.filter[slotOf(key)] = 1;
  }

  /** From left to right, the longest at each place. Two may overlap, but none lies inside another. */
  find(text: string): Array<Hit<T>> {
    const { filter } = this;
    const hits: Array<Hit<T>> = [];
    if (!filter) return hits;
    let [key, reach] = [0, 0];
    for (let at = 0; at < text.length; at++) {
      key = shifted(key, text.charCodeAt(at));
      if (filter[slotOf(key)] === 0 || at < WINDOW - 1) continue;
      const hit = this.hitAt(text, at - WINDOW + 1, key, reach);
      if (!hit) continue;
      hits.push(hit);
      reach = hit.end;
    }
    return hits;
  }

  private hitAt(text: string, start: number, key: number, reach: number): Hit<T> | undefined {
    for (const length of this.lengths.get(key) ?? []) {
      const end = start + length;
      if (end <= reach) break;
      const found = end <= text.length ? this.entries.get(text.slice(start, end)) : undefined;
      if (found && (!found.wholeWord || isWholeWord(text, start, end))) return { start, end, entry: found.entry };
    }
    return undefined;
  }
}

function isWholeWord(text: string, start: number, end: number): boolean {
  return !/[A-Za-z_]/.test(text[end] ?? "") && BEFORE_WORD.test(text.slice(Math.max(0, start - LONGEST_ESCAPE), start));
}

/** A text with each of these stretches replaced. They come from left to right, and may overlap. */
export function replaceSpans<Span extends { start: number; end: number }>(
  text: string,
  spans: readonly Span[],
  replacement: (span: Span) => string,
): string {
  let [result, at] = ["", 0];
  for (const span of spans) {
    if (span.end <= at) continue;
    result += `${text.slice(at, Math.max(at, span.start))}${replacement(span)}`;
    at = span.end;
  }
  return at === 0 ? text : `${result}${text.slice(at)}`;
}
