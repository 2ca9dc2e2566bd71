import { expect, test } from "vitest";
import { SchemaNode } from "../dist/src/engine/base/schema-walk.js";
import { badArguments } from "../dist/src/engine/faults/bad-arguments.js";
import { shrinkJson } from "../dist/src/engine/jobs/minimize/shrink.js";
import { sampleArguments } from "../dist/src/engine/plan/draft/sample.js";
import { fillArguments } from "../dist/src/engine/plan/placeholders.js";

const ref = (name) => ({ $ref: `#/$defs/${name}` });
const $defs = {
  Amount: { type: "integer" },
  Unit: { type: "string", enum: ["metric ton"] },
  Line: {
    type: "object",
    properties: { amount: ref("Amount"), unit: ref("Unit"), note: { type: "string" } },
    required: ["amount", "unit"],
  },
};
/** As Pydantic writes a model, a list of models and an optional one. */
const ORDER = {
  type: "object",
  properties: {
    line: ref("Line"),
    lines: { type: "array", items: { allOf: [ref("Line")] } },
    spare: { anyOf: [ref("Line"), { type: "null" }] },
  },
  required: ["line"],
  $defs,
};

test("a slot takes the type that a reference asks for", () => {
  const line = { amount: "{{n}}", note: "{{n}}" };
  const filled = { amount: 3, note: "3" };
  expect(fillArguments({ line, lines: [line], spare: line }, ORDER, () => 3)).toEqual({
    line: filled,
    lines: [filled],
    spare: filled,
  });
});

test("bad-arguments finds a required argument behind a reference, but not one that may be null", () => {
  const skips = (inputSchema) => badArguments.skip({}, { tool: { name: "order", inputSchema } }) !== undefined;
  expect([ORDER, { ...ref("Line"), $defs }, { ...ORDER, required: ["spare"] }].map(skips)).toEqual([
    false,
    false,
    true,
  ]);
});

test("minimize keeps what a reference requires", async () => {
  const line = { amount: 1, unit: "metric ton", note: "not needed" };
  const smallest = await shrinkJson({ line, spare: line }, async ({ spare }) => spare !== undefined, {
    schema: SchemaNode.of(ORDER),
  });
  const kept = { amount: 1, unit: "metric ton" };
  expect(smallest).toEqual({ line: kept, spare: kept });
});

test("a draft fills what a reference requires", () => {
  const sampler = { byName: () => undefined, guessed: () => {} };
  expect(sampleArguments(ORDER, sampler, false)).toEqual({ line: { amount: 1, unit: "metric ton" } });
});

test("references that loop or lead nowhere say nothing", () => {
  const many = Array.from({ length: 50 }, () => ref("Loop"));
  const schema = SchemaNode.of({
    properties: { loop: ref("Loop"), optional: ref("Optional"), lost: ref("Absent"), remote: { $ref: "other.json" } },
    $defs: { Loop: { allOf: many, anyOf: many }, Optional: { anyOf: [ref("Optional"), { type: "null" }] } },
  });
  for (const name of ["loop", "optional", "lost", "remote", "constructor"]) {
    const node = schema.property(name);
    expect([node.types, node.required, node.firstChoice().item(0).rules], name).toEqual([[], [], {}]);
  }
});
