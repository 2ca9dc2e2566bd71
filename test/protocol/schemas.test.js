// Our schemas against the official clients: a part of a message is an error for us if, and only if, they refuse it.
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { shapeProblems } from "../../dist/src/engine/checks/rules/shapes/validate.js";
import { REVISIONS } from "../../dist/src/engine/model/mcp.js";
import { legacyClient, modernClient } from "./official-clients.js";
import { FIRST, LEGACY, MODERN } from "./support.js";

const TIME = "2026-01-02T03:04:05Z";
const _meta = { "example.com/note": 1 };
const identity = {
  name: "a",
  title: "A",
  description: "An a.",
  icons: [{ src: "file:///a.png", mimeType: "image/png", sizes: ["any"], theme: "dark" }],
};
const server = { ...identity, version: "1", websiteUrl: "https://example.com" };
const annotated = { annotations: { audience: ["user"], priority: 0.5, lastModified: TIME }, _meta };
const contents = [
  { uri: "file:///a", mimeType: "text/plain", text: "a", _meta },
  { uri: "file:///b", blob: "AAAA" },
];
const media = [
  { type: "text", text: "a", ...annotated },
  { type: "image", data: "AAAA", mimeType: "image/png", ...annotated },
  { type: "audio", data: "AAAA", mimeType: "audio/wav" },
];
const blocks = [
  ...media,
  { type: "resource_link", uri: "file:///a", mimeType: "text/plain", size: 1, ...identity, ...annotated },
  ...contents.map((resource) => ({ type: "resource", resource, _meta })),
];
const schema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  properties: { a: { type: "string" } },
  required: ["a"],
};
const hints = { title: "A", readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const tool = {
  ...identity,
  inputSchema: schema,
  outputSchema: schema,
  annotations: hints,
  execution: { taskSupport: "optional" },
  _meta,
};
const capabilities = {
  experimental: { a: {} },
  extensions: { "example.com/a": {} },
  logging: {},
  completions: {},
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  tools: { listChanged: true },
  tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
};
const task = {
  taskId: "t",
  status: "working",
  statusMessage: "a",
  createdAt: TIME,
  lastUpdatedAt: TIME,
  ttl: 1,
  pollInterval: 1,
};
const sampling = {
  messages: [
    { role: "user", content: media[0], _meta },
    {
      role: "assistant",
      content: [
        { type: "tool_use", id: "u", name: "a", input: {} },
        {
          type: "tool_result",
          toolUseId: "u",
          content: [{ type: "text", text: "a" }],
          structuredContent: {},
          isError: false,
        },
      ],
    },
  ],
  modelPreferences: { hints: [{ name: "a" }], costPriority: 0.5, speedPriority: 0.5, intelligencePriority: 0.5 },
  systemPrompt: "a",
  includeContext: "none",
  temperature: 0.5,
  maxTokens: 1,
  stopSequences: ["a"],
  metadata: {},
  tools: [{ name: "a", inputSchema: { type: "object" } }],
  toolChoice: { mode: "auto" },
};
const choices = [{ const: "a", title: "A" }];
const properties = {
  text: { type: "string", title: "A", description: "An a.", minLength: 1, maxLength: 2, format: "email", default: "a" },
  number: { type: "integer", minimum: 1, maximum: 2, default: 1 },
  flag: { type: "boolean", default: true },
  one: { type: "string", enum: ["a"], enumNames: ["A"] },
  titled: { type: "string", oneOf: choices },
  many: { type: "array", items: { type: "string", enum: ["a"] }, minItems: 1, maxItems: 2, default: ["a"] },
  manyTitled: { type: "array", items: { anyOf: choices } },
};
const ASKED = [
  ["roots/list", { _meta }],
  ["sampling/createMessage", { ...sampling, messages: [] }],
  ...sampling.messages.map((message) => ["sampling/createMessage", { messages: [message], maxTokens: 1 }]),
  ...Object.values(properties).map((a) => [
    "elicitation/create",
    { mode: "form", message: "a", requestedSchema: { type: "object", properties: { a }, required: ["a"] } },
  ]),
  ["elicitation/create", { mode: "url", message: "a", url: "https://example.com", elicitationId: "e" }],
];
const NOTIFICATIONS = [
  ["notifications/cancelled", { requestId: 1, reason: "a", _meta }],
  ["notifications/progress", { progressToken: 1, progress: 1, total: 2, message: "a" }],
  ["notifications/message", { level: "info", logger: "a", data: "a" }],
  ["notifications/resources/updated", { uri: "file:///a" }],
  ["notifications/tools/list_changed", { _meta }],
];
const resultsWith = (common, cached) => [
  ["tools/list", { tools: [tool], nextCursor: "a", ...common, ...cached }],
  ["tools/call", { content: [], structuredContent: { a: "a" }, isError: false, ...common }],
  ...blocks.map((block) => ["tools/call", { content: [block] }]),
  ["resources/read", { contents, ...common, ...cached }],
];
const signed = { _meta: { "io.modelcontextprotocol/serverInfo": server } };
const cached = { ttlMs: 1, cacheScope: "public" };

/** Messages that between them have every field: the revision, the part, the method and the value. */
const VALID = [
  ...[
    ["initialize", { protocolVersion: LEGACY, capabilities, serverInfo: server, instructions: "a", _meta }],
    ["ping", { _meta }],
    ...resultsWith({ _meta }),
    ["task", { task }],
    ["tasks/get", task],
    ["tasks/cancel", task],
  ].map((sample) => [LEGACY, "result", ...sample]),
  ...[
    ...ASKED,
    ...NOTIFICATIONS,
    ["ping", { _meta }],
    ["notifications/tasks/status", task],
    ["notifications/elicitation/complete", { elicitationId: "e" }],
  ].map((sample) => [LEGACY, "params", ...sample]),
  ...[
    ["server/discover", { supportedVersions: [MODERN], capabilities, instructions: "a", ...signed, ...cached }],
    ...resultsWith(signed, cached),
    ...ASKED.map(([method, params]) => [
      "input_required",
      { inputRequests: { a: { method, params } }, requestState: "a" },
    ]),
  ].map((sample) => [MODERN, "result", ...sample]),
  ...NOTIFICATIONS.map((sample) => [MODERN, "params", ...sample]),
];

/** What takes a value's place. `undefined` removes it. */
const OTHERS = [undefined, null, true, 0, -1, 0.5, 2, "", "data:a,b", "text", TIME, [], ["a"], [null], {}, { a: null }];

const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

function changed(value, changes) {
  const copy = JSON.parse(JSON.stringify(value));
  for (const [path, other] of changes) {
    const parent = path.slice(0, -1).reduce((inner, key) => inner?.[key], copy);
    if (typeof parent === "object" && parent !== null) parent[path.at(-1)] = structuredClone(other);
  }
  return JSON.parse(JSON.stringify(copy));
}

const modern = await modernClient();
afterAll(() => modern.close());

/** How we and the client differ on a changed message, if we do. */
async function difference([revision, part, method, valid], changes) {
  const value = changed(valid, changes);
  const client = revision === MODERN ? modern : legacyClient;
  const taken = await client[part === "result" ? "takesResult" : "takesParams"](method, value);
  const problems = shapeProblems(revision, part, method, value);
  const isError = problems.some(({ level }) => level === "error");
  // The revisions allow more forms of a time than the clients do, and what they allow is no error.
  const isWarned = problems.length > 0 && changes.some(([path]) => path.at(-1) === "lastModified");
  return (taken ? isError : !isError && !isWarned) ? `${taken ? "taken" : "refused"}: ${JSON.stringify(changes)}` : [];
}

describe.each(VALID)("%s, the %s of %s", (...sample) => {
  const [revision, part, method, valid] = sample;
  // Asking for nothing is the matter of the rule `input-required`, and makes the client wait before it calls again.
  const paths = pathsIn(valid).filter((path) => path[0] !== "inputRequests" || path.length > 2);

  test("is valid whole", async () => {
    expect(shapeProblems(revision, part, method, valid)).toEqual([]);
    expect(await difference(sample, [])).toEqual([]);
  });

  test("is judged as the client judges it after a change of each field, and after several", async () => {
    const others = (seed) => [undefined, null, ...fc.sample(fc.constantFrom(...OTHERS), { seed, numRuns: 4 })];
    const single = paths.flatMap((path, index) => others(index).map((other) => [[path, other]]));
    const change = fc.tuple(fc.constantFrom(...paths), fc.constantFrom(...OTHERS));
    const several = fc.sample(fc.array(change, { minLength: 2, maxLength: 3 }), { seed: 11, numRuns: paths.length });
    const differences = [];
    for (const changes of [...single, ...several]) differences.push(await difference(sample, changes));
    expect(differences.flat()).toEqual([]);
  });
});

test("a block from a later revision is a warning, because the clients read it", () => {
  const levels = (type) =>
    REVISIONS.map(
      (revision) =>
        shapeProblems(revision, "result", "tools/call", { content: [blocks.find((block) => block.type === type)] })[0]
          ?.level,
    );
  expect(levels("audio")).toEqual(["warning", undefined, undefined, undefined, undefined]);
  expect(levels("resource_link")).toEqual(["warning", "warning", undefined, undefined, undefined]);
});

test("what our own redaction changed is not held against a message", () => {
  const content = [
    { type: "image", mimeType: "image/png", data: "AA[redacted:TOKEN]AA" },
    { type: "resource", resource: { uri: "file:///a", blob: "[redacted:TOKEN]" } },
    { type: "resource_link", uri: "file:///a", "[redacted:PASSWORD]": "a" },
  ];
  expect(shapeProblems(FIRST, "result", "tools/call", { content: content.slice(0, 2) })).toEqual([]);
  expect(shapeProblems(LEGACY, "result", "tools/call", { content })).toEqual([]);
});
