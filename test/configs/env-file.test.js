import fc from "fast-check";
import { expect } from "vitest";
import { parseEnvFile } from "../../dist/src/engine/plan/env-file.js";
import { test } from "../support/project.js";
import { planned } from "./support.js";

/** How a value may be written, and what it is. */
const VALUES = [
  ["plain", "plain"],
  ["", ""],
  ["two words  # why", "two words"],
  ["# nothing", ""],
  ["a=b: c", "a=b: c"],
  ["$HOME/${X}", "$HOME/${X}"],
  ["it's", "it's"],
  ['""', ""],
  ['" a # b " # "c"', " a # b "],
  ["'a\\nb'", "a\\nb"],
  ['"a\\nb"', "a\nb"],
  ["`'a' \"b\"`", "'a' \"b\""],
  ['"C:\\repo\\"', "C:\\repo\\"],
  ['"{\\"a\\": 1}"', '{\\"a\\": 1}'],
  ['"a";', "a"],
  ['"first\n  \n  # kept\nB=kept"', "first\n  \n  # kept\nB=kept"],
];

test("every variable is read, whatever stands between them", () => {
  const space = fc.constantFrom("", " ", "\t", "\u00a0");
  const filler = fc.constantFrom("", "   ", "\t", "# a", "  # b=1", "\t#it's", '# "');
  const line = fc.tuple(
    fc.array(filler),
    space,
    fc.constantFrom("", "export "),
    space,
    space,
    fc.constantFrom(...VALUES),
    space,
  );
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const text = lines.flatMap(([before, indent, prefix, left, right, [written], end], at) => [
        ...before,
        `${indent}${prefix}V${at}${left}=${right}${written}${end}`,
      ]);
      const values = Object.fromEntries(lines.map((one, at) => [`V${at}`, one[5][1]]));
      expect(parseEnvFile(text.join("\n"))).toEqual({ values, skipped: [] });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a quote that is never closed, or a line that is no assignment, costs no other variable", ({ project }) => {
  project.write(".env", 'A="open\r\nB="b"\r\n[section]\r\nC: c\r\nset D=1\r\nE=old\r\nE=new');
  const { started, review } = planned(project, { command: "x", envFile: ".env" });
  expect(started.env).toEqual({ HOME: project.home, PATH: "/bin", A: '"open', B: "b", C: "c", E: "new" });
  expect(review).toContain("These lines of .env are not NAME=value, and set nothing: 3, 5.");
});
