import { isObject, stringifyJson } from "./json.js";

const PIECE_CHARACTERS = 64 * 1024;

const isGenerator = (value: unknown): value is Generator<unknown> =>
  Object.prototype.toString.call(value) === "[object Generator]";

const holdsGenerator = (value: unknown): boolean =>
  isGenerator(value) || (isObject(value) && Object.values(value).some(holdsGenerator));

const indented = (value: unknown, indent: string): string =>
  stringifyJson(value, null, 2).replaceAll("\n", `\n${indent}`);

function* partsOf(value: unknown, indent: string): Generator<string> {
  const inner = `${indent}  `;
  let separator = "\n";
  if (isGenerator(value)) {
    yield "[";
    for (const item of value) {
      yield `${separator}${inner}${indented(item, inner)}`;
      separator = ",\n";
    }
    yield separator === "\n" ? "]" : `\n${indent}]`;
  } else if (isObject(value) && holdsGenerator(value)) {
    yield "{";
    for (const [key, item] of Object.entries(value).filter(([, one]) => one !== undefined)) {
      yield `${separator}${inner}${stringifyJson(key)}: `;
      yield* partsOf(item, inner);
      separator = ",\n";
    }
    yield `\n${indent}}`;
  } else yield indented(value, indent);
}

/** The text of an indented JSON file, a piece at a time. A generator in a field is written as a list, and never held whole. */
export function* jsonInPieces(value: unknown): Generator<string> {
  let piece = "";
  for (const part of partsOf(value, "")) {
    piece += part;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = "";
  }
  yield `${piece}\n`;
}
