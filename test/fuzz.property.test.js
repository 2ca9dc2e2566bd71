// Each parser that we wrote gets its own kind of input, damaged by seed. It must give a result or a clear refusal: a
// stack fails the test, and so does a hang, by the test's limit.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isAdvice } from "../dist/src/engine/base/user-error.js";
import { captureHook } from "../dist/src/engine/capture/hook.js";
import { HOOK_HOSTS } from "../dist/src/engine/capture/hosts/list.js";
import { PayloadReader } from "../dist/src/engine/capture/read-payload.js";
import { csvDelimiterOf, decodeCsv } from "../dist/src/engine/oracle/decoders/csv.js";
import { decodeNested, decodeText } from "../dist/src/engine/oracle/decoders/text.js";
import { checkSlots, fillArguments, fillText } from "../dist/src/engine/plan/placeholders.js";
import { parseHar } from "../dist/src/engine/plan/upstream/har.js";
import { parseOpenApi } from "../dist/src/engine/plan/upstream/openapi.js";
import { findServer } from "../dist/src/engine/project/config/find.js";
import { readSettings } from "../dist/src/engine/project/settings.js";
import { LineSplitter } from "../dist/src/engine/protocol/framing.js";
import { claude, conversations } from "./capture/support.js";
import { damaged, damagedJson, damagedText } from "./support/damage.js";
import { Project, ROOT } from "./support/project.js";

/** FUZZ_SEED and FUZZ_TIMES search further than the suite has time for. */
const { FUZZ_SEED = "17", FUZZ_TIMES = "1" } = process.env;

/** The exit code for bad input. */
const REFUSED = 2;

let project;
beforeAll(() => {
  project = new Project();
});
afterAll(() => project.remove());

/** Some inputs must get through, or the sample itself would be what is refused. */
async function fuzz(inputs, numRuns, parse) {
  let taken = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      if ((await parse(input)) !== REFUSED) taken++;
    } catch (error) {
      if (!isAdvice(error)) throw error;
      expect(error.message).not.toMatch(/\[object Object\]|\n +at .*:\d+/);
    }
  });
  await fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: numRuns * Number(FUZZ_TIMES), endOnFailure: true });
  expect(taken).toBeGreaterThan(numRuns / 50);
}

/** A command ends with one of its own exit codes, and never tells of a fault in Shakedown. */
async function cli(...args) {
  const { code, stdout, stderr } = await project.cli(...args);
  expect([0, 1, 2, 3]).toContain(code);
  expect(stdout + stderr).not.toMatch(/\n +at .*:\d+|\b(Type|Range|Syntax)Error\b/);
  return code;
}

test("framing", () =>
  fuzz(
    fc.array(fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes.map((one) => (one % 8 ? one : 10))))),
    300,
    (chunks) => {
      const lines = [];
      const splitter = new LineSplitter(
        (line) => lines.push(line),
        () => {},
        16,
      );
      for (const chunk of chunks) splitter.push(chunk);
      for (const line of lines) expect(line.length <= 16 && !line.includes(10)).toBe(true);
    },
  ));

test("placeholders", () =>
  fuzz(
    damagedText("{{dir}}/${HOME:-a} \\{{n}} {{setup.0.result.items.0.id}} ${env:X} {{setup.n.token}}{{token}}"),
    600,
    (text) => {
      checkSlots(text, "the call", ["dir", "n", "token"], 1);
      expect(fillText(text, () => "x")).toBeTypeOf("string");
      fillArguments({ [text]: [text] }, { type: "object" }, () => "1");
    },
  ));

test("the decoders of a state", () => {
  const states = [
    '{"a":[{"id":1e999,"b":"{\\"c\\":[]}"}]}',
    '{"a":1}\n{"a":2}\n',
    'id,"na,me"\r\n1,"a""b"\r\n',
    "Found 2: [1, 2] of 9",
  ];
  return fuzz(fc.oneof(...states.map(damagedText)), 300, (text) => {
    expect(decodeText(text).records).toBeInstanceOf(Array);
    decodeNested(text);
    decodeCsv(text, csvDelimiterOf([text]) ?? ",");
  });
});

const SERVER = {
  command: "node",
  args: ["a.js", "${workspaceFolder}"],
  env: { KEY: "${KEY}" },
  cwd: ".",
  envFile: ".env",
};
const REMOTE = { type: "http", url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer ${input:key}" } };

test.for([
  ["mcp.json", damaged({ mcpServers: { notes: SERVER, far: REMOTE }, inputs: [{ id: "key" }] })],
  ["mcp.json", damaged({ servers: { notes: REMOTE }, mcp: { notes: { type: "local", command: ["node", "a.js"] } } })],
  [
    "config.toml",
    damagedText('[mcp_servers.notes]\ncommand = "node"\nargs = ["a.js"]\n[mcp_servers.notes.env]\nA = "1"\n'),
  ],
])("a host's %s", ([name, texts]) =>
  fuzz(texts, 200, (text) => {
    expect(findServer(project.root, project.write(name, text), "notes").server).toBe("notes");
  }),
);

test("a plan", () => {
  const plan = JSON.parse(readFileSync(join(ROOT, "examples/filesystem.json"), "utf8"));
  const upstream = { routes: [{ method: "POST", url: "https://api.test/a*", status: 201, json: {} }] };
  const more = { upstream, faults: ["race"], limits: { repeat: 2 } };
  return fuzz(damaged({ ...plan, ...more }), 100, (text) => cli("plan", project.write("plan.json", text)));
});

test("shakedown.json", () =>
  fuzz(damaged({ version: 1, sourceOfTruth: ["a.yaml", "schemas/**/*.json"] }), 200, (text) => {
    project.write("own/shakedown.json", text);
    expect(readSettings(project.path("own")).sourceOfTruth).toBeInstanceOf(Array);
  }));

test("a HAR file", () => {
  const headers = [{ name: "content-type", value: "application/json" }];
  const request = { method: "POST", url: "https://api.test/a?b=1", headers, postData: { text: "{}" } };
  const response = { status: 200, headers, content: { text: "e30=", encoding: "base64", mimeType: "text/plain" } };
  return fuzz(damaged({ log: { entries: [{ request, response }] } }), 400, (text) => {
    expect(parseHar(text, "a.har")).toBeInstanceOf(Array);
  });
});

test("an OpenAPI file", () => {
  const content = { "application/json": { schema: { $ref: "#/components/schemas/Note" }, example: { id: 1 } } };
  const Note = {
    type: "object",
    properties: { id: { type: "integer" }, parent: { $ref: "#/components/schemas/Note" } },
  };
  const paths = { "/notes/{id}": { get: { responses: { 200: { content } } } } };
  const servers = [{ url: "https://{host}/v1", variables: { host: { default: "api.test" } } }];
  return fuzz(damaged({ openapi: "3.1.0", servers, paths, components: { schemas: { Note } } }), 400, (text) => {
    expect(parseOpenApi(text, "api.json")).toBeTypeOf("object");
  });
});

test("an OpenAPI file in YAML", () => {
  const sample =
    "openapi: 3.0.0\npaths:\n  /notes:\n    get: &read\n      responses:\n        200: {description: ok}\n    post: {<<: *read}\n";
  return fuzz(damagedText(sample), 300, (text) => {
    expect(parseOpenApi(text, "api.yaml")).toBeTypeOf("object");
  });
});

test("hooks' payloads, and the review of what they told", async () => {
  const codex = {
    hook_event_name: "PostToolUse",
    tool_name: "apply_patch",
    tool_input: { command: "*** Begin Patch\n*** Add File: a\n+b" },
  };
  const cursor = {
    hook_event_name: "afterMCPExecution",
    cursor_version: "1",
    tool_name: "add",
    tool_input: "{}",
    result_json: "{}",
  };
  const gemini = {
    hook_event_name: "AfterTool",
    tool_name: "run_shell_command",
    tool_input: { command: "ls" },
    tool_response: { llmContent: "Exit Code: 1" },
  };
  const payloads = [
    claude.mcp("add", { text: "a" }),
    claude.failing("make"),
    claude.edit("a.js", "a", "b"),
    claude.prompt(),
    codex,
    cursor,
    gemini,
  ];
  const texts = fc.oneof(...payloads.map((payload) => damaged({ session_id: "s1", ...payload })));
  await fuzz(fc.tuple(fc.constantFrom(...HOOK_HOSTS), texts), 400, ([host, text]) => {
    const reader = new PayloadReader();
    reader.push(Buffer.from(text));
    const place = { root: project.root, cwd: project.root, environment: { HOME: project.home } };
    return captureHook({ ...place, host, payload: reader.payload(), isCut: false, time: Date.now(), prompts: true });
  });
  const captured = await conversations(project, "--limit", "1000");
  expect(new Set(captured.map(({ agent }) => agent)).size).toBe(HOOK_HOSTS.length);
  expect(await cli("review")).toBe(0);
});

let vcr;
beforeAll(async () => {
  project.write("old.db", readFileSync(join(ROOT, "test/formats/1/evidence.db")));
  await project.cli("export", "orders", "orders.vcr", "--store", "old.db");
  vcr = JSON.parse(project.read("orders.vcr"));
});

test("a .vcr file, and what is made of it", () =>
  fuzz(fc.oneof(damaged(vcr), damagedJson({ ...vcr, shakedown: undefined })), 100, async (text) => {
    if ((await cli("import", project.write("a.vcr", text))) !== 0) return REFUSED;
    await cli("export", "a", "b.vcr", "--force");
    await cli("judge", "a");
    return cli("inspect", "a");
  }));
