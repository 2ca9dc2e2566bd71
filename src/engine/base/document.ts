import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import type { Node, ParseError } from "jsonc-parser";
import { BigInteger, isObject, nestsDeeper, parseJson } from "./json.js";
import { messageOf, UserError } from "./user-error.js";

/** Claude Code keeps its history beside its servers, so real configs reach several megabytes. */
export const MAX_FILE_BYTES: number = 32 * 1024 * 1024;
export const MAX_DEPTH = 64;
/** For files that programs write. A browser's HAR nests a level for each frame of a call stack. */
const MAX_GENERATED_DEPTH = 512;

/** The parsers load only for a file that needs them. */
const require = createRequire(import.meta.url);

/** Reads JSON (comments and trailing commas allowed) or, by its ending, TOML. `name` is how messages call the file. */
export function readDocument(path: string, name: string, maxBytes: number = MAX_FILE_BYTES): unknown {
  const text = readText(path, name, maxBytes);
  if (text.trim() === "") throw new UserError(`${name} is empty.`);
  return /\.toml$/i.test(path)
    ? withinDepth(() => parseToml(text, name), name, MAX_DEPTH)
    : parseJsonText(text, name, MAX_DEPTH);
}

/** A parser that recurses runs out of stack, and so would whatever walks its result. */
function withinDepth(parse: () => unknown, name: string, most: number): unknown {
  try {
    const value = parse();
    if (!nestsDeeper(value, most)) return value;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UserError(`${name} nests more than ${most} levels deep, which is the limit.`);
}

/** Reads text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ending. */
export function readText(path: string, name: string, maxBytes: number = MAX_FILE_BYTES): string {
  return textOfFile(readBytes(path, name, maxBytes), name);
}

export function textOfFile(bytes: Buffer, name: string): string {
  return decode(bytes, name).replace(/\r\n?/g, "\n");
}

function readBytes(path: string, name: string, maxBytes: number): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new UserError(`${name} is not a file. Name a file.`);
    if (stats.size > maxBytes)
      throw new UserError(`${name} has ${stats.size} bytes; the limit is ${maxBytes / 1024 / 1024} MiB.`);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if ((error as NodeJS.ErrnoException).code !== "ENOENT")
      throw new UserError(`${name} cannot be read: ${messageOf(error)}`);
    throw new UserError(`${name} does not exist (looked for ${path}). Relative paths start at the project root.`);
  }
}

function decode(bytes: Buffer, name: string): string {
  const [first, second] = bytes;
  const little = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const big = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const encoding = little ? "utf-16le" : big ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/^\uFEFF+/, "");
  } catch {
    const lenient = new TextDecoder(encoding).decode(bytes);
    throw new UserError(
      `${name}:${position(lenient, lenient.indexOf("\uFFFD"))}: this is not UTF-8. Save the file as UTF-8.`,
    );
  }
}

function position(text: string, offset: number): string {
  const before = text.slice(0, Math.max(0, offset));
  return `${before.split("\n").length}:${before.length - before.lastIndexOf("\n")}`;
}

function syntaxError(name: string, place: string, problem: string): UserError {
  const [line, column] = place.split(":");
  // The line itself is never shown: it may hold a credential.
  return new UserError(`${name}:${place}: ${problem} at line ${line}, column ${column}. Correct it and try again.`);
}

/** JSON, with comments and trailing commas allowed. A mistake is refused with its line and column. */
export function parseJsonText(text: string, name: string, mostDepth: number = MAX_GENERATED_DEPTH): unknown {
  return withinDepth(() => parseJson(text) ?? parseJsonc(text, name), name, mostDepth);
}

/** Of a key that is given twice, the last counts, as in JSON. */
export function parseYaml(text: string, name: string): unknown {
  const { load, CORE_SCHEMA, mergeTag, YAMLException } = require("js-yaml") as typeof import("js-yaml");
  try {
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { line = 0, column = 0 } = error.mark ?? {};
    throw syntaxError(name, `${line + 1}:${column + 1}`, `broken YAML (${error.reason})`);
  }
}

function parseJsonc(text: string, name: string): unknown {
  const { parseTree, printParseErrorCode } = require("jsonc-parser") as typeof import("jsonc-parser");
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return tree && valueOfNode(tree, text);
  const problem = printParseErrorCode(error.error).replace(/(?<=.)[A-Z]/g, " $&");
  throw syntaxError(name, position(text, error.offset), `broken JSON (${problem.toLowerCase()})`);
}

export function valueOfNode({ type, value, children = [], offset, length }: Node, text: string): unknown {
  const inside = children.map((child) => valueOfNode(child, text));
  if (type === "array" || type === "property") return inside;
  if (type === "object") return Object.fromEntries(inside as Array<[string, unknown]>);
  const written = type === "number" ? text.slice(offset, offset + length) : "";
  return /^-?\d+$/.test(written) ? BigInteger.of(written) : value;
}

/** Turns the TOML parser's `bigint` into ours. Its dates stay as they are. */
export function withBigIntegers(value: unknown): unknown {
  if (typeof value === "bigint") return BigInteger.of(value);
  if (Array.isArray(value)) return value.map(withBigIntegers);
  if (!isObject(value) || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withBigIntegers(item)]));
}

function parseToml(text: string, name: string): unknown {
  const { parse, TomlError } = require("smol-toml") as typeof import("smol-toml");
  try {
    return withBigIntegers(parse(text, { integersAsBigInt: "asNeeded" }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw syntaxError(name, `${error.line}:${error.column}`, `broken TOML (${problem})`);
  }
}
