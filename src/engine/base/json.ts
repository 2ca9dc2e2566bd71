import { createHash } from "node:crypto";
import { BigInteger, parseExactJson, stringifyJson } from "../../../store/exact-json.js";

// Whatever may hold a target's or a user's values is read and written with these, and not with `JSON` itself.
export { BigInteger, parseExactJson, stringifyJson };

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return isContainer(value) && !Array.isArray(value);
}

/** An object or an array. */
export function isContainer(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof BigInteger);
}

export function isNumeric(value: unknown): value is number | BigInteger {
  return typeof value === "number" || value instanceof BigInteger;
}

export function isInteger(value: unknown): value is number | BigInteger {
  return Number.isInteger(value) || value instanceof BigInteger;
}

/** The value if it is an object, else an empty one: for reading into what a target sent. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function arrayOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** `undefined` where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** A copy as it would be read back from a file: without its undefined fields. */
export function asWritten<T>(value: T): T {
  return parseExactJson(stringifyJson(value)) as T;
}

/** A copy with every string, object keys included, passed through `change`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)])) as T;
}

/** A copy with every number, of any size, passed through `change`. */
export function mapNumbers(value: unknown, change: (number: number | BigInteger) => unknown): unknown {
  if (isNumeric(value)) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapNumbers(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapNumbers(item, change)]));
}

export function holdsBigInteger(value: unknown): boolean {
  if (!BigInteger.anyExists) return false;
  return value instanceof BigInteger || (isContainer(value) && Object.values(value).some(holdsBigInteger));
}

/** As `JSON.parse` would have read it, for a library that knows only `number`. */
export function rounded<T>(value: T): T {
  return holdsBigInteger(value) ? (mapNumbers(value, Number) as T) : value;
}

/** Every string in a value, object keys included. */
export function stringsIn(value: unknown): string[] {
  const strings: string[] = [];
  const visit = (item: unknown): void => {
    if (typeof item === "string") strings.push(item);
    else if (Array.isArray(item)) item.forEach(visit);
    else if (isObject(item)) Object.entries(item).forEach(visit);
  };
  visit(value);
  return strings;
}

/** Whether arrays and objects nest more than `limit` deep. Safe at any depth. */
export function nestsDeeper(value: unknown, limit: number): boolean {
  if (!isContainer(value)) return false;
  return limit === 0 || Object.values(value).some((item) => nestsDeeper(item, limit - 1));
}

/** `String`, for what a peer sent: that throws on an object with a field named toString. */
export function stringOf(value: unknown): string {
  return isContainer(value) ? stringifyJson(value) : String(value);
}

/** Empty for null, a list and an object, on which `String` may throw. */
export function scalarText(value: unknown): string {
  return isContainer(value) ? "" : String(value ?? "");
}

/** JSON with sorted keys and no spaces: equal values give equal text. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return stringifyJson(value) ?? "null";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}
