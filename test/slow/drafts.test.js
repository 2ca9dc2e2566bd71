import { rmSync } from "node:fs";
import fc from "fast-check";
import { loadPlanned } from "../../dist/src/engine/jobs/load.js";
import { draftScenarios } from "../../dist/src/engine/plan/draft/draft.js";
import { writeDraftPlan } from "../../dist/src/engine/plan/draft/write.js";
import { Workspace } from "../../dist/src/engine/project/workspace.js";
import { fixture, notes } from "../support/plans.js";
import { test } from "../support/project.js";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const LONG = `create_${"x".repeat(130)}`;

const tool = (name, ...required) => ({ name, inputSchema: { type: "object", required } });
const resources = (amount) =>
  Array.from({ length: amount }, (_, at) => [
    tool(`create_project_thing${at}`, "title"),
    tool(`update_project_thing${at}`, `thing${at}Id`, "title"),
    tool(`list_project_thing${at}`),
  ]).flat();

/** Writes the drafts for a tool list as a plan, and reads and reviews that as `plan` does. */
async function draftAndLoad(project, tools) {
  rmSync(project.path("drafts.json"), { force: true });
  const drafts = writeDraftPlan(project.root, "drafts.json", { target: notes() }, tools);
  const workspace = new Workspace({ cwd: project.root, environment: project.env });
  (await loadPlanned({ file: "drafts.json" }, workspace)).review();
  return drafts;
}

const piece = fc.constantFrom(
  ..."create_ get_ list_ update_ note id noteId name path query password __proto__ constructor toString _".split(" "),
  ..."{{ }} { \\ $ ${ {{token}} {{nope}} {{setup.{{ ${UNSET} ${input:x} \n \ud83d".split(" "),
  "",
  LONG,
  TOKEN,
  `AKIA${"A".repeat(17)}`,
  "postgres://me:hunter2hunter2@db/x",
);
const text = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
const objectsOf = (values) => fc.array(fc.tuple(text, values), { maxLength: 4 }).map(Object.fromEntries);
const deep = Array.from({ length: 70 }).reduce((inner) => [inner], 1);
const value = fc.oneof(
  text,
  objectsOf(text),
  fc.constantFrom(null, -1, 0.5, 1e300, true, deep, { toString: 1, valueOf: 1 }),
);
const { schema, object } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.record(
      {
        type: fc.constantFrom("string", "string", "integer", "array", "object", "null", ["string", "null"], 7),
        enum: fc.array(value, { maxLength: 2 }),
        examples: fc.array(value, { maxLength: 2 }),
        ...Object.fromEntries(
          "const default format minLength maxLength minItems maxItems".split(" ").map((key) => [key, value]),
        ),
      },
      { requiredKeys: [] },
    ),
    fc.constantFrom({ type: "string" }, { $ref: "#" }, { $ref: "#/nowhere" }),
    fc.record({ default: value }),
    fc.record({ items: tie("schema"), minItems: fc.nat() }),
    fc.record({ anyOf: fc.array(tie("schema"), { maxLength: 2 }) }),
    tie("object"),
  ),
  object: fc
    .tuple(objectsOf(tie("schema")), fc.array(value, { maxLength: 1 }))
    .map(([properties, more]) => ({ type: "object", properties, required: [...Object.keys(properties), ...more] })),
}));
const anyTool = fc.record(
  {
    name: text,
    description: value,
    inputSchema: fc.oneof(object, object, schema, value),
    annotations: fc.record({ readOnlyHint: fc.boolean() }),
  },
  { requiredKeys: ["name", "inputSchema"] },
);

test("the drafts for any tool list are a plan that is accepted", async ({ project }) => {
  await fc.assert(
    fc.asyncProperty(fc.array(anyTool, { maxLength: 8 }), async (tools) => {
      await draftAndLoad(project, tools);
    }),
    { seed: 14, numRuns: 100 },
  );
});

test("a draft says what it leaves out of a schema that is endless, huge or holds a credential", async ({
  project,
  expect,
}) => {
  const requiring = (name, properties) => ({ name, inputSchema: { properties, required: Object.keys(properties) } });
  const each = (amount, rules) => Object.fromEntries(Array.from({ length: amount }, (_, at) => [`p${at}`, rules]));
  const [endless, huge, secret] = await draftAndLoad(project, [
    requiring("endless", each(30, { $ref: "#" })),
    requiring("huge", { text: { const: "x".repeat(9_000_000) } }),
    requiring("secret", { auth: { default: TOKEN }, mode: { enum: [TOKEN, "plain"] } }),
  ]);
  expect(endless.guessed.join()).toContain("more than a draft can hold");
  expect(huge.guessed.join()).toContain("text is left out");
  expect(secret.scenario.call.arguments).toEqual({ auth: "{{token}}", mode: "plain" });

  const heavy = each(10, { const: "é".repeat(9000) });
  const fitting = await draftAndLoad(
    project,
    Array.from({ length: 60 }, (_, at) => requiring(`heavy${at}`, heavy)),
  );
  expect(fitting.length).toBe(46);
});

test("among thousands of tools, each still gets its own maker and reader", ({ expect }) => {
  expect(draftScenarios(resources(1000)).at(-2).scenario).toMatchObject({
    setup: Array(8).fill({ tool: "create_project_thing999" }),
    call: { tool: "update_project_thing999" },
    observe: { tool: "list_project_thing999" },
  });
});

test("of more tools than a plan holds, those that write are kept, and the reply counts the rest", async ({
  project,
  expect,
}) => {
  project.write("tools.json", [...resources(200), tool(""), tool(`${LONG}1`), tool(`${LONG}2`), tool(`${LONG}2`)]);
  const target = { command: process.execPath, args: [fixture("listing.mjs"), "tools.json", "{{dir}}"] };
  const { run } = await project.run({ target, faults: [] });
  const { stdout } = await project.cli("inspect", run, "--view", "scenarios", "--out", "drafts.json");
  expect(stdout).toMatch(/^Wrote 500 scenarios to drafts.json.\nLeft out: 103 tools/);
  const { scenarios } = JSON.parse(project.read("drafts.json"));
  expect(scenarios.filter(({ name }) => !name.startsWith("list_"))).toHaveLength(402);
  expect((await project.cli("plan", "drafts.json")).code).toBe(0);
});
