// Arbitraries of a well-formed sample with a few things wrong in it, which get further into a parser than noise does.
import fc from "fast-check";

const PIECES = [
  ...'{}[]",:\\\n\r\t $#*&!-.0\0\ud800é',
  "{{",
  "}}",
  "${",
  "\ufeff",
  "1e999",
  "__proto__",
  "[".repeat(20_000),
  " ".repeat(20_000),
  "{{".repeat(10_000),
];
/** Stands for a value that nests too deep for `JSON.stringify`. */
const DEEP = "deeply nested";
const VALUES = [
  DEEP,
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  1e300,
  "",
  " ",
  "x",
  "\0",
  "../..",
  "{{",
  "#/",
  "constructor",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
  JSON.parse('{"__proto__":{"a":1}}'),
];

const edits = (...parts) => fc.array(fc.tuple(fc.noBias(fc.nat()), ...parts), { minLength: 1, maxLength: 3 });

/** Some stretches of the text are replaced, or it is cut short. */
export function damagedText(sample) {
  return edits(fc.constantFrom(0, 0, 1, 1, 5, Number.POSITIVE_INFINITY), fc.constantFrom("", ...PIECES)).map((all) =>
    all.reduce((text, [place, length, piece]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + piece + text.slice(at + length);
    }, sample),
  );
}

const fieldsOf = (value) =>
  value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])])
    : [];

/** As JSON, with some values missing or of another kind. */
export function damagedJson(sample) {
  return edits(fc.constantFrom(...VALUES)).map((all) => {
    const copy = JSON.parse(JSON.stringify(sample));
    const fields = fieldsOf(copy);
    for (const [place, value] of all) {
      const [holder, key] = fields[place % fields.length];
      holder[key] = value;
    }
    return JSON.stringify(copy).replaceAll(`"${DEEP}"`, "[".repeat(9000) + "]".repeat(9000));
  });
}

export const damaged = (sample) =>
  fc.oneof({ arbitrary: damagedJson(sample), weight: 3 }, damagedText(JSON.stringify(sample, null, 1)));
