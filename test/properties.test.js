import fc from "fast-check";
import { expect, test } from "vitest";
import { canonical } from "../dist/src/engine/base/json.js";
import { mismatch } from "../dist/src/engine/base/json-schema.js";
import { draftScenarios } from "../dist/src/engine/plan/draft/draft.js";
import { escapePlaceholders, fillArguments, fillText } from "../dist/src/engine/plan/placeholders.js";
import { LineSplitter } from "../dist/src/engine/protocol/framing.js";
import { LogLines } from "../dist/src/engine/secrets/log-lines.js";
import { Redactor } from "../dist/src/engine/secrets/redactor.js";
import { valueInReply } from "../dist/src/engine/trial/reply-path.js";

fc.configureGlobal({ seed: 20_260_728, numRuns: 300 });

const anyText = fc.string({ unit: "grapheme" });
const cuts = fc.array(fc.nat(), { maxLength: 30 });

function pieces(bytes, points) {
  const ends = [...points.map((point) => point % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

test("framing gives the same lines at any chunk boundaries, and drops only those over the limit", () => {
  fc.assert(
    fc.property(fc.array(anyText.map((text) => JSON.stringify(text))), cuts, (lines, points) => {
      const seen = [];
      const splitter = new LineSplitter(
        (line) => seen.push(line.toString()),
        () => seen.push("too long"),
        24,
      );
      for (const piece of pieces(Buffer.from(lines.map((line) => `${line}\n`).join("")), points)) splitter.push(piece);
      expect(seen).toEqual(lines.map((line) => (Buffer.byteLength(line) > 24 ? "too long" : line)));
    }),
  );
});

test("the canonical form ignores the order of keys, and nothing else", () => {
  const reversed = (value) => {
    if (Array.isArray(value)) return value.map(reversed);
    return value && typeof value === "object"
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, item]) => [key, reversed(item)]),
        )
      : value;
  };
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(canonical(reversed(value))).toBe(canonical(value));
      expect(JSON.parse(canonical(value))).toEqual(JSON.parse(JSON.stringify(value)));
    }),
  );
});

test("a secret is redacted wherever it stands, however it is printed and however the log is cut", () => {
  const secret = fc.string({ minLength: 4, unit: "grapheme" }).map((text) => `Q7${text}9Z`);
  const printed = fc.constantFrom((text) => text, JSON.stringify, encodeURIComponent);
  fc.assert(
    fc.property(secret, printed, anyText, anyText, cuts, (value, print, before, after, points) => {
      const redactor = new Redactor([{ name: "KEY", value }]);
      let kept = "";
      const log = new LogLines((text) => {
        kept += redactor.text(text);
      });
      for (const piece of pieces(Buffer.from(`${before} ${print(value)} ${after}`), points)) log.push(piece);
      log.end();
      expect(kept.replaceAll('"[redacted:KEY]"', "[redacted:KEY]")).toBe(`${before} [redacted:KEY] ${after}`);
      expect(redactor.text(kept)).toBe(kept);
    }),
  );
});

test("escaped text means itself", () => {
  const tricky = fc
    .array(fc.constantFrom("{{", "}}", "${", "}", "{", "$", "\\", "dir", "A", " "))
    .map((parts) => parts.join(""));
  fc.assert(fc.property(tricky, (text) => fillText(escapePlaceholders(text), () => "filled") === text));
});

test("a slot takes the type that the tool asks for", () => {
  const schema = { properties: { count: { type: "integer" }, label: { type: "string" }, id: { type: "string" } } };
  const given = {
    count: "{{n}}",
    label: "{{n}}",
    id: "{{setup.0.result.id}}",
    free: "{{setup.0.result.id}}",
    text: "no. {{n}}",
  };
  expect(fillArguments(given, schema, () => 3)).toEqual({ count: 3, label: "3", id: "3", free: 3, text: "no. 3" });
});

test("drafted arguments fit their schema", () => {
  const properties = {
    title: { type: "string", examples: ["Buy milk"] },
    colour: { type: "string", examples: ["red"] },
    kind: { enum: ["a", "b"] },
    due: { type: "string", format: "date" },
    size: { type: "integer", minimum: 5, multipleOf: 2 },
    share: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
    code: { type: "string", maxLength: 3 },
    path: { type: "string" },
    template: { const: "{{x}}" },
    owner: { anyOf: [{ type: "null" }, { $ref: "#/$defs/owner" }] },
    tags: { type: "array", minItems: 2, items: { type: "boolean" } },
  };
  const inputSchema = {
    type: "object",
    properties,
    required: Object.keys(properties),
    $defs: { owner: { type: "object", properties: { level: { type: "number", default: 4 } }, required: ["level"] } },
  };
  const [{ scenario, guessed }] = draftScenarios([{ name: "create_task", inputSchema }]);
  expect(scenario.call.arguments).toMatchObject({
    title: "{{token}}",
    colour: "red",
    kind: "a",
    path: "{{dir}}/{{token}}.txt",
    owner: { level: 4 },
  });
  expect(
    mismatch(
      inputSchema,
      fillArguments(scenario.call.arguments, inputSchema, () => "filled"),
    ),
  ).toBeUndefined();
  expect(mismatch(inputSchema, {})).toContain("required");
  expect(guessed.join()).toContain("size");
});

test("a draft's setup is the tool that makes what it names, and its id is found in that reply", () => {
  const tool = (name, ...required) => ({ name, inputSchema: { type: "object", required } });
  const tools = [
    tool("trip_planning", "title"),
    tool("add_stop_to_trip", "tripId", "title"),
    tool("update_stop", "stopId", "title"),
    tool("list_trips"),
  ];
  const [planning, adding, updating] = draftScenarios(tools).map(({ scenario }) => scenario);
  expect(planning.setup).toBeUndefined();
  expect(adding).toMatchObject({
    setup: [{ tool: "trip_planning" }],
    call: { arguments: { tripId: "{{setup.0.result.tripId}}", title: "{{token}}" } },
    observe: { tool: "list_trips" },
  });
  expect(updating.setup).toHaveLength(8);
  expect(updating.call.arguments).toEqual({ stopId: "{{setup.n.result.stopId}}", title: "{{token}}" });
  const reply = { content: [{ type: "text", text: JSON.stringify({ trip: { id: "t1", stops: [{ id: "s1" }] } }) }] };
  expect([".tripId", ".stopId", ".trip.stops[0].id", ".trip.absent"].map((path) => valueInReply(reply, path))).toEqual([
    "t1",
    "s1",
    "s1",
    undefined,
  ]);
  const prose = ['Added "x" (id: c1ffa301)', "Created task #12.", "Saved with ID 7", "The id is unknown"];
  expect(prose.map((text) => valueInReply({ content: [{ text }] }, ".taskId"))).toEqual([
    "c1ffa301",
    "12",
    "7",
    undefined,
  ]);
});
