import { describe } from "vitest";
import { entries, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { BATCHING, causes, FIRST, LEGACY, MODERN, scripted, WORK } from "./support.js";

const text = { type: "text", text: "Done." };
const calling = (result, revision) => ({ revision, results: { "tools/call": result } });
const listing = (fields, revision) => ({
  revision,
  results: {
    "tools/list": {
      tools: [{ name: "work", inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, ...fields }],
    },
  },
});
const taking = (a, revision) => listing({ inputSchema: { type: "object", properties: { a } } }, revision);

describe.concurrent("a message is held against its revision", () => {
  test.for([
    ["error bad-message initialize-result", { results: { initialize: { capabilities: { tools: true } } } }],
    ["error bad-message tool-list", taking(true)],
    ["error bad-schema invalid", listing({ inputSchema: { type: "object", required: null } })],
    ["error bad-message tool-result", calling({ structuredContent: [1] })],
    [undefined, calling({ structuredContent: [1] }, MODERN)],
    [
      "warning bad-message tool-result",
      calling({ content: [{ type: "resource_link", uri: "file:///a", name: "a" }] }, FIRST),
    ],
    ["error bad-message envelope", { envelope: { tookMs: 1 } }],
    [
      "error bad-message params-shape",
      { before: [{ method: "notifications/message", params: { level: "warn", data: "" } }] },
    ],
    ["error bad-message batch", { batch: true }],
    ["warning bad-message batch", { batch: true, revision: BATCHING }],
    [undefined, { batch: true, revision: BATCHING, http: true }],
    ["error bad-message result-type", calling({ resultType: "task", taskId: "t" }, MODERN)],
    ["error bad-message caching", { revision: MODERN, results: { "tools/list": { ttlMs: null } } }],
    ["warning bad-message caching", { revision: MODERN, results: { "server/discover": { cacheScope: "all" } } }],
    ["error bad-schema header", taking({ type: "number", "x-mcp-header": "A" }, MODERN)],
  ])("%s: %j", async ([finding, script], { project, expect }) => {
    const result = await project.run(planOf(scripted(script), [], WORK));
    expect(causes(result)).toEqual(finding ? [finding] : []);
    expect(result.verdict).toBe(finding?.startsWith("error") ? "fail" : "pass");
  });

  test("the finding names the place and what is there", async ({ project, expect }) => {
    const script = calling({ content: [text, { ...text, annotations: null }] });
    const { findings } = await project.run(planOf(scripted(script), [], WORK));
    expect(findings.find(({ check }) => check === "bad-message")).toMatchObject({
      observed: "In the reply to tools/call, result.content[1].annotations is null: expected object, received null.",
      basis: `Specification ${LEGACY} (server/tools).`,
    });
  });

  test("a field that the revision lacks is not said to break it", async ({ project, expect }) => {
    const { findings } = await project.run(planOf(scripted(listing({ title: null }, FIRST)), [], WORK));
    expect(findings.find(({ check }) => check === "bad-message")).toMatchObject({
      level: "error",
      basis: expect.stringMatching(/^Practice/),
    });
  });
});

describe.concurrent("a list is followed to its end", () => {
  test("through an empty cursor, by a run and by a lock", async ({ project, expect }) => {
    const target = scripted({ pages: { first: [["other"], ""], "": [["work"]] } });
    const result = await project.run(planOf(target, [], WORK));
    expect([result.verdict, causes(result)]).toEqual(["pass", []]);
    project.write(".mcp.json", { mcpServers: { paged: target } });
    expect((await project.cli("lock", "paged.lock", "--server", "paged")).code).toBe(0);
    expect(project.read("paged.lock")).toContain('"work"');
  });

  test.for([
    ["warning", "only repeats a page", { first: [["other"], "2"], 2: [["work"], ""], "": [["other"], "2"] }],
    ["warning", "is then refused", { first: [["work"], ""] }],
    ["error", "for ever", { first: [["work"], "2"], 2: [["b"], "3"], 3: [["c"], "2"] }],
  ])("%s: %s", async ([level, observed, pages], { project, expect }) => {
    const result = await project.run(planOf(scripted({ pages }), [], WORK));
    expect(causes(result)).toEqual([`${level} bad-message endless-list`]);
    expect(result.verdict).toBe(level === "error" ? "fail" : "pass");
    expect(result.findings.find(({ check }) => check === "bad-message")).toMatchObject({
      observed: expect.stringContaining(observed),
      basis: expect.stringMatching(/^Practice/),
    });
  });
});

describe.concurrent("HTTP statuses", () => {
  test.for([
    [
      { originStatus: 500, versionStatus: 500 },
      ["error http-rule origin-status", "error http-rule unsupported-version"],
    ],
    [
      { originStatus: 400, versionStatus: 406 },
      ["warning http-rule origin-status", "warning http-rule unsupported-version"],
    ],
    [{ originStatus: 500, versionStatus: 500, revision: BATCHING }, ["warning http-rule origin"]],
  ])("%j", async ([script, findings], { project, expect }) => {
    expect(causes(await project.run({ target: scripted({ ...script, http: true }), faults: ["bad-headers"] }))).toEqual(
      findings,
    );
  });

  test("a gateway that forbids what it does not know is no lack of a credential", async ({ project, expect }) => {
    const target = scripted({ http: true, forbidden: "discover|unknown" }, { LOG: project.path("log") });
    const result = await project.run(planOf(target, ["garbage"], WORK));
    expect([result.verdict, result.protocol, causes(result)]).toEqual(["pass", LEGACY, []]);
    expect(entries(project.read("log")).map(({ method }) => method)).toContain("tools/call");
  });

  test("one that forbids the call is", async ({ project, expect }) => {
    const result = await project.run(planOf(scripted({ http: true, forbidden: "discover|call" }), [], WORK));
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringMatching(/403.*Authorization/) });
  });
});
