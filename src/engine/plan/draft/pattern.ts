// Text that fits a schema's `pattern`.
import { createRequire } from "node:module";
import { mismatch } from "../../base/json-schema.js";

const require = createRequire(import.meta.url);

interface TextMaker {
  randInt(least: number, most: number): number;
  gen(): string;
}

/** As long as a token, and of its alphabet. */
const LIKE_A_TOKEN = "zqabcde0001c001";
/** Any two digits would fit a date's pattern, and a server then refuses the 47th month. */
const MEANINGFUL = ["2030-01-02", "2030-01-02T03:04:05Z", "2030-01-02T03:04", "2030-01-02 03:04", "2030-01", "03:04"];
const MOST_REPEATS = 5000;

/** `text` may hold `{{token}}` and `{{n}}`. A pattern that cannot be used rules nothing out. */
export function fitsPattern(pattern: unknown, text: string): boolean {
  const filled = text.replaceAll("{{token}}", LIKE_A_TOKEN).replaceAll("{{n}}", "1");
  return typeof pattern !== "string" || mismatch({ type: "string", pattern }, filled) === undefined;
}

/** Always the same for one pattern. Absent where none was found. */
export function textFitting(pattern: string): string | undefined {
  return [...MEANINGFUL, generated(pattern)].find(
    (text) => text !== undefined && !text.includes("{") && fitsPattern(pattern, text),
  );
}

function generated(pattern: string): string | undefined {
  const repeats = [...pattern.matchAll(/\{(\d+)/g)].reduce((all, [, least]) => all * Math.max(1, Number(least)), 1);
  if (repeats > MOST_REPEATS) return undefined;
  try {
    const RandExp: new (pattern: string) => TextMaker = require("randexp");
    const generator = new RandExp(pattern);
    generator.randInt = (least: number, most: number): number => Math.min(least + 1, most);
    return generator.gen();
  } catch {
    return undefined;
  }
}
