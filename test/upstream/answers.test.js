// Who answers a request: routes, then a HAR file, then an OpenAPI file, then forward, and else the REST store.
import { describe } from "vitest";
import { causes } from "../protocol/support.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import {
  ADD_NOTE,
  callOf,
  eventsIn,
  multipart,
  planSending,
  planWith,
  realApi,
  replyIn,
  requestsIn,
  wrapper,
} from "../support/wrapper.js";

const entry = (method, url, status, content, more = {}) => ({
  request: { method, url, headers: [], ...more },
  response: {
    status,
    headers: [
      { name: ":status", value: "200" },
      { name: "Content-Encoding", value: "br" },
    ],
    content,
  },
});
const json = (value) => ({ mimeType: "application/json", text: JSON.stringify(value) });
const NOTES = "https://api.notes.test/v1/notes";
const har = (...entries) => ({ log: { version: "1.2", entries } });

const OPENAPI = `
openapi: 3.1.0
servers: [{ url: "https://{region}.notes.test/{version}", variables: { version: { default: v1 } } }]
paths:
  /notes/{id}:
    get: { responses: { 404: { description: None }, 200: { $ref: "#/components/responses/Note" } } }
    delete: { responses: { "204": { description: Gone } } }
  /notes/mine:
    get: { responses: { default: { content: { application/json: { examples: { one: { $ref: "#/components/examples/Mine" } } } } } } }
  /notes:
    post: { responses: { 2XX: { $ref: "#/components/responses/Note" } } }
    get:
      responses:
        200:
          content:
            application/json:
              schema: { properties: { has_more: { type: boolean }, items: { type: array, items: { $ref: "#/components/schemas/Note" } } } }
components:
  examples: { Mine: { value: [{ id: 5, at: 2020-01-02 }] } }
  responses: { Note: { content: { application/json: { schema: { $ref: "#/components/schemas/Note" } } } } }
  schemas:
    Unused: { $ref: "#/nowhere" }
    Note:
      allOf:
        - properties: { id: { type: integer, examples: [77] }, text: { type: [string, "null"] } }
        - properties: { pin: { type: string, writeOnly: true }, parent: { $ref: "#/components/schemas/Note" } }
`;

/** Makes the requests as setup calls of one control, and gives each with its answer. */
async function ask(project, upstream, requests, env) {
  project.waits = NO_LATE_WRITES;
  const calls = requests.map(([method, path, data]) => callOf("request", { method, path, data }).call);
  const result = await project.run(
    planWith(wrapper("one-attempt", env), [], { setup: calls.slice(0, -1), call: calls.at(-1) }, { upstream }),
  );
  return (await requestsIn(project, result)).map(({ source, status, answer }) => ({
    source,
    status,
    json: answer ? JSON.parse(answer) : undefined,
  }));
}

describe.concurrent("answers", () => {
  test("the store echoes a write with an id, and lists it after one marked record", async ({ project, expect }) => {
    const one = "/notes/{{setup.0.result.id}}";
    const [made, listed, later, changed, read, , gone] = await ask(project, {}, [
      ["POST", "/notes", { text: "first", key: "${NOTES_TOKEN}" }],
      ["GET", "/notes"],
      ["GET", "/notes?page=2"],
      ["PATCH", one, { done: true }],
      ["GET", one],
      ["DELETE", one],
      ["GET", one],
    ]);
    expect(made).toMatchObject({
      source: "store",
      status: 201,
      json: { id: expect.any(Number), text: "first", key: "" },
    });
    expect(listed.json).toMatchObject([{ text: expect.stringMatching(/^marked-/) }, made.json]);
    expect([later.json, changed.json, read.json, gone.status]).toEqual([
      [],
      { ...made.json, done: true },
      changed.json,
      404,
    ]);
  });

  test("a form of many blank lines is read in time", async ({ project, expect }) => {
    const plan = planSending(project, [{ url: NOTES, ...multipart("file", "a\r\n\r\n".repeat(100_000)) }]);
    expect(await project.run(plan)).toMatchObject({ verdict: "pass" });
  });

  test("a write is a repeat only with the same key and content", async ({ project, expect }) => {
    const bodies = [
      ...Array(2).fill({ text: "a", deduplicate: true }),
      ...Array(2).fill({ text: "a", use_idempotency: "true" }),
      ...["a", "b", "b"].map((text) => ({ text, dedup_id: 7 })),
    ];
    const plan = planSending(
      project,
      bodies.map((body) => ({ url: NOTES, body: JSON.stringify(body) })),
    );
    const requests = await requestsIn(project, await project.run(plan));
    expect(requests.map(({ write }) => write)).toEqual([...Array(6).fill("applied"), "repeated"]);
  });

  test("come from each source in its order", async ({ project, expect }) => {
    const api = await realApi(project);
    project.env.NOTES_TOKEN = "realtoken0123456789";
    const upstream = {
      routes: [{ method: "get", url: "https://*.notes.test/v1/notes/1", json: { from: "a route" } }],
      har: project.write(
        "a.har",
        har(...[1, 2].map((id) => entry("GET", `https://api.notes.test/v1/notes/${id}`, 200, json({ id })))),
      ),
      openapi: project.write("api.yaml", OPENAPI),
      forward: `${api.url}/sandbox`,
    };
    const answers = await ask(
      project,
      upstream,
      ["/notes/1", "/notes/2", "/notes/mine", "/other?a=1"].map((path) => ["GET", path]),
    );
    expect(answers.map(({ source }) => source)).toEqual(["routes", "har", "openapi", "forward"]);
    expect(answers.slice(0, 3).map((one) => one.json)).toEqual([
      { from: "a route" },
      { id: 2 },
      [{ id: 5, at: "2020-01-02" }],
    ]);
    expect(api.requests).toMatchObject([
      { url: "/sandbox/v1/other?a=1", headers: { authorization: "Bearer realtoken0123456789" } },
    ]);
  });

  test("are made from an OpenAPI file's schemas", async ({ project, expect }) => {
    const upstream = { openapi: project.write("api.yaml", `\uFEFF${OPENAPI.replaceAll("\n", "\r\n")}`) };
    const requests = [
      ["POST", "/notes", { text: "mine" }],
      ["GET", "/notes"],
      ["DELETE", "/notes/3"],
    ];
    const [made, listed, deleted] = await ask(project, upstream, requests, { API: "{{upstream}}" });
    expect(made.json).toMatchObject({ id: 77, text: "mine" });
    expect(made.json).not.toHaveProperty("pin");
    expect(listed.json).toMatchObject({ has_more: false, items: [{ text: expect.stringMatching(/^marked-/) }] });
    expect(deleted).toEqual({ source: "openapi", status: 204 });
  });

  test("are taken from a HAR file as a browser saves it", async ({ project, expect }) => {
    const at = (path) => `https://api.notes.test/v1${path}`;
    const encoded = {
      mimeType: "application/json",
      encoding: "base64",
      text: Buffer.from('{"é":1}').toString("base64"),
    };
    const file = har(
      entry("GET", "data:image/png;base64,AAAA", 200, {}),
      entry("GET", at("/jobs/9"), 0, { size: 0 }),
      entry("GET", at("/jobs/9"), 304, { size: 0 }),
      entry("GET", at("/jobs/9"), 200, json("running")),
      entry("GET", at("/jobs/9"), 200, json("done")),
      entry("GET", at("/notes?tag=a"), 200, json("a")),
      entry("GET", at("/notes?tag=b&key=old"), 200, encoded),
      entry("POST", at("/tags"), 200, json("x"), { postData: { params: [{ name: "tag", value: "x" }] } }),
      entry("POST", at("/tags"), 200, json("y"), { postData: { text: '{"tag":"y"}' } }),
    );
    const upstream = { har: project.write("a.har", Buffer.from(`\uFEFF${JSON.stringify(file)}`, "utf16le")) };
    const job = ["GET", "/jobs/12"];
    const answers = await ask(project, upstream, [
      job,
      job,
      job,
      ["GET", "/notes?tag=b"],
      ["POST", "/tags", { tag: "y" }],
    ]);
    expect(answers.map((one) => one.json)).toEqual(["running", "done", "done", { é: 1 }, "y"]);
  });

  test("of a HAR file's entries for one URL, the one for the same operation answers", async ({ project, expect }) => {
    const entries = ["Notes.Get", "Notes.List"].map((value) =>
      entry("POST", NOTES, 200, json(value), { headers: [{ name: "X-Amz-Target", value }] }),
    );
    const sent = [{ url: NOTES, headers: { "x-amz-target": "Notes.List" } }];
    const result = await project.run(planSending(project, sent, { har: project.write("a.har", har(...entries)) }));
    expect(await requestsIn(project, result)).toMatchObject([{ answer: '"Notes.List"' }]);
  });

  test("a route's headers about the transfer are dropped", async ({ project, expect }) => {
    const headers = { "Content-Encoding": "gzip", "Transfer-Encoding": "chunked" };
    const upstream = { routes: [{ url: "*", headers, json: { id: 4711 } }] };
    const result = await project.run(planWith(wrapper(), [], ADD_NOTE, { upstream }));
    expect(await replyIn(project, result)).toBe("Saved as 4711");
  });

  test("a write that a route answers counts as applied, unless the route says what it does", async ({
    project,
    expect,
  }) => {
    const route = { method: "POST", url: "/v1/notes", status: 201, json: { id: 4711, text: "{{token}}" } };
    const run = (more) =>
      project.run(
        planWith(wrapper("no-key"), ["upstream-lost-reply"], ADD_NOTE, {
          upstream: { routes: [{ ...route, ...more }] },
        }),
      );
    expect(causes(await run())).toEqual(["error duplicate-effect upstream"]);
    expect(await run({ effect: "idempotent" })).toMatchObject({ verdict: "pass" });
  });

  test("one that the target cannot use is shown with a route, which can be pasted", async ({ project, expect }) => {
    const plan = planWith(wrapper("needs-number"), []);
    const result = await project.run(plan);
    expect(result.verdict).toBe("inconclusive");
    expect(causes(result)).toEqual(["warning failed-but-applied plain"]);
    expect(result.reason).toContain("POST https://api.notes.test/v1/notes");
    const route = JSON.parse(/\{"method".*\}$/.exec(result.reason)[0]);
    expect(result.findings[0].fix).toContain(JSON.stringify(route));
    route.json.number = 1;
    expect(await project.run({ ...plan, upstream: { routes: [route] } })).toMatchObject({ verdict: "pass" });
  });

  test("one that is made up leads to no error", async ({ project, expect }) => {
    const plan = planWith(wrapper("promises-number"), [], callOf("create_note", { text: "{{token}}" }));
    expect(causes(await project.run(plan))).toEqual(["warning output-mismatch create_note.unclear"]);
    const routed = await project.run({ ...plan, upstream: { routes: [{ url: "*", json: { id: 1 } }] } });
    expect(causes(routed)).toEqual(["error output-mismatch create_note"]);
  });

  test("a forwarded run is saved, redacted, as a HAR file that needs no API", async ({ project, expect }) => {
    const api = await realApi(project);
    project.env.NOTES_TOKEN = "realtoken0123456789";
    const scenario = { ...callOf("create_note", { text: "{{token}}" }), observe: { tool: "list_notes" } };
    const plan = planWith(
      wrapper("no-key,key-in-url", { API: "{{upstream}}", DATA: "{{dir}}" }),
      ["upstream-lost-reply"],
      scenario,
    );
    const forwarded = await project.run({ ...plan, upstream: { forward: api.url } });
    expect((await project.cli("plan", "plan.json", "--json")).json).toMatchObject({
      isolated: false,
      review: expect.stringMatching(/^REAL DATA/),
    });
    expect(causes(forwarded)).toEqual(["error duplicate-effect upstream"]);
    expect((await project.cli("export", forwarded.run, "api.har")).code).toBe(0);
    expect(project.read("api.har")).toContain("From the real API");
    expect(project.read("api.har")).not.toMatch(/realtoken|c00k1e5/);

    await api.close();
    project.env.NOTES_TOKEN = undefined;
    const replayed = await project.run({ ...plan, upstream: { har: "api.har" } });
    expect(causes(replayed)).toEqual(causes(forwarded));
    expect(replayed.notTested.filter(({ verdict }) => verdict === "inconclusive")).toEqual([]);
    const { made } = (await eventsIn(project, replayed)).at(-1);
    expect(JSON.parse(await replyIn(project, replayed))[0].text).toBe("From the real API");
    expect((await requestsIn(project, replayed)).find(({ method }) => method === "POST").answer).toContain(
      made[0].token,
    );
  });
});

describe("a bad upstream is refused with its place", () => {
  const paths = (response) => ({ openapi: "3.0.3", paths: { "/a": { get: { responses: { 200: response } } } } });
  const withSchema = ($ref) => paths({ content: { "application/json": { schema: { items: { $ref } } } } });
  test.for([
    ["har", '{"log": {\n"entries": [}', /api:2:13: broken JSON/],
    ["har", { entries: [] }, /log\.entries must be a list/],
    [
      "har",
      har(entry("GET", "https://a.test/", 200, {}), { request: { method: "GET", url: "/a" } }),
      /log\.entries\[1\]\.request\.url/,
    ],
    [
      "har",
      har(entry("GET", "https://a.test/", 200, { encoding: "base64", text: "{}" })),
      /entries\[0\]\.response\.content\.text is not base64/,
    ],
    [
      "har",
      har(entry("GET", "https://a.test/", 200, {}, { headers: [{ name: { toString: 1 } }] })),
      /entries\[0\]\.request\.headers\[0\]\.name must be text/,
    ],
    ["har", har(entry("GET", "https://a.test/", { toString: 1 }, {})), /response\.status must be an HTTP status/],
    ["openapi", "openapi: 3.0.0\npaths:\n  /a: [\n", /api:4:1: broken YAML/],
    [
      "openapi",
      "openapi: 3.0.0\npaths:\n  /a: { example: &a { b: *a } }",
      /paths\.\/a\.example\.b is an alias of what holds it/,
    ],
    ["openapi", { openapi: { toString: 1 } }, /openapi must be a version/],
    ["openapi", { swagger: "2.0", paths: {} }, /Swagger 2/],
    [
      "openapi",
      withSchema("#/components/schemas/A"),
      /paths\.\/a\.get\.responses\.200\.content\.application\/json\.schema\.items\.\$ref points at nothing/,
    ],
    ["openapi", withSchema("a.yaml#/A"), /names another file/],
    ["openapi", paths({ $ref: "#/paths/~1a/get/responses/200" }), /leads back to itself/],
    ["openapi", " ".repeat(32 * 1024 * 1024 + 1), /the limit is 32 MiB/],
  ])("%s, %#", async ([field, content, message], { project, expect }) => {
    const result = await project.run(
      planWith(wrapper(), [], ADD_NOTE, { upstream: { [field]: project.write("api", content) } }),
    );
    expect(result).toMatchObject({ code: 2, error: expect.stringMatching(message) });
  });

  test.for([
    [{ routes: [{ url: "api.notes.test/a" }] }, /routes\[0\]\.url must start with/],
    [{ routes: [{ url: "/a", jsn: 1 }] }, /routes\[0\]: unknown field "jsn"/],
    [{ forward: "https://api.notes.test" }, /upstream\.forward: api\.notes\.test is not this machine.*--allow-remote/],
    [undefined, /\{\{upstream\}\} is the address of the stand-in/],
  ])("%j", async ([upstream, message], { project, expect }) => {
    const result = await project.run(
      planWith(wrapper("", { API: "{{upstream}}", API_TOKEN: "" }), [], ADD_NOTE, { upstream }),
    );
    expect(result).toMatchObject({ code: 2, error: expect.stringMatching(message) });
  });
});

test("the digest covers a file of answers, whatever its line ends", async ({ project, expect }) => {
  project.write("plan.json", planWith(wrapper(), [], ADD_NOTE, { upstream: { openapi: "api.yaml" } }));
  const digestWith = async (text) =>
    project.write("api.yaml", text) && (await project.cli("plan", "plan.json", "--json")).json.digest;
  const digest = await digestWith(OPENAPI);
  expect(await digestWith(OPENAPI.replaceAll("\n", "\r\n"))).toBe(digest);
  expect(await digestWith(OPENAPI.replace("77", "78"))).not.toBe(digest);
});
