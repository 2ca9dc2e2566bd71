import { AjvJsonSchemaValidator as Newer } from "@modelcontextprotocol/client/validators/ajv";
import { AjvJsonSchemaValidator as Older } from "@modelcontextprotocol/sdk/validation/ajv";
import { formatNames } from "ajv-formats/dist/formats.js";
import { describe } from "vitest";
import { compileProblems, outputMismatchOf } from "../../dist/src/engine/base/output-schema.js";
import { planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { causes, MODERN, scripted, WORK } from "./support.js";

const object = (properties, rest) => ({ type: "object", properties, ...rest });
const PYTHON = { type: "string", pattern: "(?P<x>a)" };
const DANGLING = { $ref: "#/$defs/Gone" };
const NUMBER = { type: "number" };
const FAILS = { ...WORK, expect: { fails: true } };

function serving(schemas, result, revision) {
  const tool = { name: "work", inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, ...schemas };
  return scripted({ revision, results: { "tools/list": { tools: [tool] }, "tools/call": result } });
}

describe.concurrent("a run holds an outputSchema to what the official clients can use", () => {
  test.for([
    [
      ["error bad-schema output-compile", "error output-mismatch work"],
      { outputSchema: object({ a: NUMBER, b: PYTHON }) },
    ],
    [["error bad-schema reference"], { outputSchema: object({ a: DANGLING }) }],
    [["error bad-schema invalid"], { outputSchema: object({ a: { type: "str" } }) }, "2025-06-18"],
    [["warning bad-schema invalid"], { outputSchema: object({ b: { items: [NUMBER] } }) }, "2025-06-18"],
    [["warning bad-schema reference"], { inputSchema: object({ a: DANGLING, b: PYTHON }) }],
    [
      ["warning bad-schema output-dialect"],
      { outputSchema: object({}, { $schema: "http://json-schema.org/draft-04/schema#" }) },
    ],
    [["error output-mismatch work"], { outputSchema: object({ a: { format: "date-time" } }) }],
  ])("%j: %j", async ([findings, schemas, revision], { project, expect }) => {
    const target = serving(schemas, { structuredContent: { a: "2026-01-01T10:00:00" } }, revision);
    const result = await project.run(planOf(target, [], WORK));
    expect([result.verdict, causes(result)]).toEqual([findings[0].startsWith("error") ? "fail" : "pass", findings]);
  });

  test.for([
    [["warning output-mismatch work/isError"], { a: "text" }],
    [[], { a: 1 }],
    [[], { a: "text" }, MODERN],
  ])("%j for a failure with %j", async ([findings, structuredContent, revision], { project, expect }) => {
    const target = serving({ outputSchema: object({ a: NUMBER }) }, { isError: true, structuredContent }, revision);
    const result = await project.run(planOf(target, [], FAILS));
    expect([result.verdict, causes(result)]).toEqual(["pass", findings]);
  });
});

describe("beside the official clients' validators", () => {
  function compiles(Validator, schema) {
    try {
      return Boolean(new Validator().getValidator(schema));
    } catch {
      return false;
    }
  }

  test.for([
    object({ a: PYTHON }),
    object({ a: { pattern: "^a\\_$" } }),
    object({ a: { pattern: "^\\p{L}(?<x>a)$" } }),
    object({ a: DANGLING }),
    object({}, { $defs: { Unused: DANGLING } }),
    object({ a: { $ref: "other.json" } }),
    object({ a: { $ref: "#" }, b: { $ref: "urn:a:tree" } }, { $id: "urn:a:tree" }),
    object({ a: { $ref: "http://json-schema.org/draft-07/schema#" } }),
    object({ a: { items: [NUMBER] } }),
    object({ a: { enum: [] } }),
    object({ a: { nullable: true } }),
    object({}, { propertyNames: PYTHON }),
  ])("the same schemas compile: %j", (schema, { expect }) => {
    const { older, newer } = compileProblems(schema);
    expect([!older, !newer]).toEqual([compiles(Older, schema), compiles(Newer, schema)]);
  });

  test("the same values fit each format", ({ expect }) => {
    const values = ["2026-01-01T10:00:00", "2026-01-01T10:00:00Z", "10:00:00", "a@b.org", "/a b", "(", 2 ** 31, 0.5];
    const clients = [new Older(), new Newer()];
    for (const format of formatNames) {
      const schema = object({ a: { format } });
      const ours = values.map((a) => !outputMismatchOf(schema, { a }));
      for (const validate of clients.map((client) => client.getValidator(schema)))
        expect(ours, format).toEqual(values.map((a) => validate({ a }).valid));
    }
    expect(outputMismatchOf(object({ a: { format: "idn-email" } }), { a: "no address" })).toBeUndefined();
  });
});

test.for([
  [true, object({ a: NUMBER, b: DANGLING })],
  [false, object({ a: { oneOf: [PYTHON, DANGLING] } })],
  [false, object({}, { patternProperties: { "(?P<x>a)": NUMBER }, additionalProperties: false })],
])("the rest of a schema that does not compile rules a value out: %s, %j", ([isRuledOut, schema], { expect }) => {
  expect(outputMismatchOf(schema, { a: "a" }) !== undefined).toBe(isRuledOut);
});
