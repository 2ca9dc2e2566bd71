import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect as expectNow, vi } from "vitest";
import { refusalOf } from "../../dist/src/engine/protocol/http/gate.js";
import { ADD, entries, fixture, found, notes, peer, planOf } from "../support/plans.js";
import { launch, test } from "../support/project.js";

const [LEGACY, MODERN] = ["2025-11-25", "2026-07-28"];

describe.concurrent("protocol revisions", () => {
  test.for([
    ["2", "http", LEGACY],
    ["2", "stdio", "2025-03-26"],
    ["1", "http", "2025-06-18"],
    ["1", "sse", "2024-11-05"],
    ["2-modern", "stdio", MODERN],
  ])("SDK %s over %s is pinned to %s", async ([sdk, transport, protocol], { project, expect }) => {
    expect(await project.run(planOf({ ...peer(sdk, transport), protocol }, []))).toMatchObject({
      verdict: "pass",
      protocol,
    });
  });

  test("a pin that the server cannot follow is inconclusive", async ({ project, expect }) => {
    expect(await project.run({ target: { ...peer("2-modern", "stdio"), protocol: LEGACY } })).toMatchObject({
      code: 3,
      findings: [],
    });
    const older = await project.run({ target: { ...notes({ REVISION: "2024-11-05" }), protocol: LEGACY } });
    expect(older).toMatchObject({ code: 3, reason: expect.stringContaining("2024-11-05") });
  });

  test("the era is detected once, even where the question kills the server", async ({ project, expect }) => {
    expect(
      (await project.run(planOf(notes({ BUG: "dies-of-discover", LOG: project.path("log") }), ["race"]))).verdict,
    ).toBe("pass");
    expect(project.read("log").split("server/discover")).toHaveLength(2);
  });

  test("input_required is followed, with marked arguments in headers", async ({ project, expect }) => {
    const scenario = { ...ADD, call: { tool: "add_note", arguments: { text: "{{token}}", region: "nörth" } } };
    const result = await project.run(
      planOf(
        peer("2-modern", "http", { TWO_STEP: "1", STORE: "duplicating", LOG: project.path("log") }),
        ["lost-reply"],
        scenario,
      ),
    );
    expect(found(result)).toEqual(["error duplicate-effect lost-reply"]);
    expect(entries(project.read("log")).filter(({ method }) => method === "server/discover")).toHaveLength(1);
  });
});

async function running(project, env) {
  project.write("data/notes.json", [{ text: "someone else's" }]);
  const { child, output, ended } = launch(process.execPath, [fixture("peer.mjs"), "1", "http", "0"], {
    env: { DATA: project.path("data"), ...env },
  });
  project.defer(() => child.kill() && ended);
  return `http://127.0.0.1:${await vi.waitUntil(() => output.stdout.trim(), { timeout: 120_000 })}/mcp`;
}

async function mock(project, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  project.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

describe.concurrent("a running url", () => {
  test("effects are counted by token among other data, and what needs the process is skipped", async ({
    project,
    expect,
  }) => {
    const result = await project.run(
      planOf({ url: await running(project, { STORE: "careless" }) }, ["lost-reply", "race", "kill"]),
    );
    expect(found(result)).toEqual(["error duplicate-effect lost-reply", "error lost-write race"]);
    expect(result.notTested[0]).toMatchObject({
      what: "kill on add",
      reason: expect.stringContaining("did not start this server"),
    });
  });

  test("a list that fills up is no lost write", async ({ project, expect }) => {
    const result = await project.run(planOf({ url: await running(project, { STORE: "first-page" }) }, ["race"]));
    expect(result).toMatchObject({
      verdict: "inconclusive",
      findings: [],
      reason: expect.stringContaining("may be full"),
    });
  });

  test("a 401 is inconclusive and says how to supply a header", async ({ project, expect }) => {
    project.env.TOKEN = "open sesame";
    const url = await running(project, { TOKEN: project.env.TOKEN });
    expect(await project.run({ target: { url } })).toMatchObject({
      code: 3,
      findings: [],
      reason: expect.stringMatching(/401.*Authorization/),
    });
    expect((await project.run({ target: { url, headers: { Authorization: "Bearer ${TOKEN}" } } })).verdict).toBe(
      "pass",
    );
  });
});

describe.concurrent("the remote gate", () => {
  test.for([
    ["http://127.0.0.1:1/", [], true],
    ["http://127.9.9.9/", [], true],
    ["http://LOCALHOST/", [], true],
    ["http://[::1]/", [], true],
    ["http://[::ffff:127.0.0.1]/", [], true],
    ["http://0x7f000001/", [], true],
    ["http://0.0.0.0/", [], false],
    ["http://127.0.0.1.host.invalid/", [], false],
    ["http://localhost@host.invalid/", [], false],
    ["http://host.invalid/", ["other.invalid"], false],
    ["http://sub.host.invalid/", ["host.invalid"], false],
    ["http://host.invalid:81/", ["host.invalid:80"], false],
    ["https://host.invalid/", ["HOST.invalid"], true],
    ["https://host.invalid/", ["host.invalid:443"], true],
    ["file:///tmp/x", [""], false],
  ])("%s with %j", ([url, allowed, open]) => expectNow(refusalOf(new URL(url), allowed) === undefined).toBe(open));

  // The unspecified address is not loopback to the gate, yet a connection to it could only ever reach our own mock.
  const unlisted = (url) => url.replace("127.0.0.1", "0.0.0.0");

  test.for([
    ["the url", undefined],
    ["a redirect", (to) => (_, response) => response.writeHead(307, { location: to }).end()],
    [
      "the endpoint event",
      (to) => (request, response) =>
        request.method === "GET"
          ? response.writeHead(200, { "content-type": "text/event-stream" }).write(`event: endpoint\ndata: ${to}\n\n`)
          : response.writeHead(405).end(),
    ],
  ])("it holds for %s", async ([, lure], { project, expect }) => {
    let reached = 0;
    const beyond = unlisted(await mock(project, (_, response) => ++reached && response.end()));
    const result = await project.run({ target: { url: lure ? await mock(project, lure(beyond)) : beyond } });
    expect(result.code).toBe(lure ? 3 : 2);
    expect(result.reason ?? result.error).toContain("--allow-remote 0.0.0.0");
    expect(reached).toBe(0);
  });

  test("headers do not follow a redirect to another origin", async ({ project, expect }) => {
    const seen = [];
    const other = await mock(
      project,
      (request, response) => seen.push(request.headers["x-team"]) && response.writeHead(500).end(),
    );
    await project.run({
      target: {
        url: await mock(project, (_, response) => response.writeHead(307, { location: other }).end()),
        headers: { "X-Team": "blue" },
      },
    });
    expect([...new Set(seen)]).toEqual([undefined]);
  });
});
