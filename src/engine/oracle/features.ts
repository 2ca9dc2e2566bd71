import { isObject, parseJson } from "../base/json.js";

/**
 * A state reduced to amounts that do not depend on order or layout, so that the effect of a call is a subtraction.
 *
 * - `word`: how often a word occurs.
 * - `:word`: the same for a word in a JSON key or a file's name.
 * - `#label`: the sum of the numbers with that label, which is their JSON key or the word before them.
 * - `#owner.label`: the same within one record, so that a transfer between two records does not cancel out.
 * - `=label=value`: how often a flag has that value.
 */
export type Features = Map<string, number>;

const WORD = /§\w+§|[\p{L}\p{N}_]+(?:[-.'][\p{L}\p{N}_]+)*|-\d+(?:\.\d+)?/gu;
const NUMBER = /^-?\d+(\.\d+)?$/;
/** 1,300.00 and $1,300 are one number. A bare 1,300 may be two fields. */
const GROUPED = /(?<=[$€£])\d{1,3}(?:,\d{3})+|\b\d{1,3}(?:,\d{3})+(?=\.\d)/g;
const IDENTITY = ["name", "key", "account", "title", "label", "id"];
const MAX_NESTING = 100;

/** Numbers that a sound server moves on any write, even one that changes nothing else. */
const BOOKKEEPING = new Set(
  `id ids rowid nextid lastid v version versions rev revision etag seq sequence serial generation epoch nonce
   at on time timestamp ts date mtime ctime atime created updated modified accessed expires ttl age duration elapsed
   took uptime latency ms pid port inode size bytes length position pos order index offset rank attempts retries
   requests calls writes saves flushes deliveries duplicates seen rss heap memory`.split(/\s+/),
);

export function isBookkeeping(feature: string): boolean {
  const label = feature.slice(feature.lastIndexOf(".") + 1).replace(/([a-z])([A-Z])/g, "$1 $2");
  return feature.startsWith("#") && (label.toLowerCase().match(/[a-z]+/g) ?? []).some((word) => BOOKKEEPING.has(word));
}

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/**
 * `clean` normalizes each string before it is split. It must not run on JSON text as a whole,
 * where masking a number would break the syntax.
 */
export function featuresOf(texts: readonly string[], clean: (text: string) => string): Features {
  const features: Features = new Map();
  const add = (feature: string, amount: number): void =>
    void features.set(feature, (features.get(feature) ?? 0) + amount);

  const addNumber = (value: number, label: string, owner: string): void => {
    if (Math.abs(value) >= 1e9) return;
    add(`#${label}`, value);
    if (owner) add(`#${owner}.${label}`, value);
  };

  const addLine = (line: string, key: string, record: string): void => {
    const words = wordsOf(clean(line).replace(GROUPED, (digits) => digits.replaceAll(",", "")));
    const owner = words.filter((word) => !NUMBER.test(word)).slice(0, 4);
    for (const [index, word] of words.entries()) {
      const [, prefix, digits] = /^(v|rev|r)(\d+)$/i.exec(word) ?? [];
      if (prefix) addNumber(Number(digits), "version", "");
      else if (!NUMBER.test(word)) add(word, 1);
      else {
        const neighbour = [words[index - 1], words[index + 1]].find((near) => near !== undefined && !NUMBER.test(near));
        addNumber(Number(word), neighbour ?? key, owner.length > 1 ? owner.join(" ") : record);
      }
    }
  };

  const addValue = (value: unknown, key: string, owner: string, depth: number): void => {
    if (depth > MAX_NESTING) return;
    if (typeof value === "number") addNumber(value, key, owner);
    else if (typeof value === "string") addText(value, key, owner, depth + 1);
    else if (Array.isArray(value)) for (const item of value) addValue(item, key, owner, depth + 1);
    else if (!isObject(value)) add(`=${key}=${value}`, 1);
    else {
      const names = [...IDENTITY.map((field) => value[field]), ...Object.values(value)].filter(
        (one) => typeof one === "string",
      );
      const cleaned = names.map((name) => clean(name.slice(0, 200)));
      const record = cleaned.find((name) => name.includes("§call§")) ? "§call§" : (cleaned[0] ?? key);
      for (const [field, item] of Object.entries(value)) {
        const label = clean(field);
        for (const word of wordsOf(label)) add(word.startsWith("§") ? word : `:${word}`, 1);
        addValue(item, label, key.includes("§call§") ? key : record, depth + 1);
      }
    }
  };

  const addText = (text: string, key: string, owner: string, depth: number): void => {
    const parsed = /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
    const lines = text.split("\n");
    if (parsed !== undefined) addValue(parsed, key, owner, depth);
    else if (lines.length === 1) addLine(text, key, owner);
    else for (const line of lines) addText(line, key, owner, depth);
  };

  for (const text of texts) addText(text, "", "", 0);
  return features;
}

/** Sums of decimals pick up rounding errors. */
export function sameAmount(a: number, b: number): boolean {
  return Math.abs(a - b) < 1e-6;
}

export function amount(features: Features | undefined, feature: string): number {
  return features?.get(feature) ?? 0;
}

/** What changed from `before` to `after`. Unchanged features are left out. */
export function difference(before: Features, after: Features): Features {
  const changes = [...new Set([...before.keys(), ...after.keys()])].map((feature): [string, number] => [
    feature,
    amount(after, feature) - amount(before, feature),
  ]);
  return new Map(changes.filter(([, change]) => !sameAmount(change, 0)));
}

export function filter(features: Features, keep: (feature: string, amount: number) => boolean): Features {
  return new Map([...features].filter(([feature, value]) => keep(feature, value)));
}

/** The features on which every sample agrees. */
export function agreed([first, ...others]: readonly Features[]): Features {
  return filter(first ?? new Map(), (feature, value) =>
    others.every((other) => sameAmount(amount(other, feature), value)),
  );
}

/** A feature as a user would name it. */
export function describeFeature(feature: string): string {
  const plain = feature.replace(/§call§/g, "{{token}}").replace(/§setup(\d+)§/g, "{{setup.$1.token}}");
  if (feature === "#") return "the number";
  return feature.startsWith("#")
    ? `the number ${JSON.stringify(plain.slice(1))}`
    : `the count of ${JSON.stringify(plain.replace(/^[=:]/, ""))}`;
}
