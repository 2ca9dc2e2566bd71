// Recording from a test, and what goes with it: tags, `proxy --port`, `compare --breaking`.
import { existsSync, rmSync } from "node:fs";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe } from "vitest";
import { jsonInPieces } from "../../dist/src/engine/base/json-pieces.js";
import { until } from "../../dist/src/engine/base/wait.js";
import { cassette, diff, record, replay } from "../../dist/src/index.js";
import { alive, test } from "../support/project.js";
import { cassette as cassetteOf, connect, NOTES, recordings, SHOP } from "./support.js";

const [command, ...args] = NOTES;
const overHttp = (project, { url }) => connect(project, new StreamableHTTPClientTransport(new URL(url)));
const text = (said) => ({ content: [{ type: "text", text: said }] });

describe.concurrent("record", () => {
  test("serves HTTP, SSE and stdio, each with a server and a recording of its own", async ({ project, expect }) => {
    const options = { cwd: project.root, name: "notes", tags: { env: "staging" }, file: "all.vcr" };
    const server = await record({ command, args }, options);
    const clients = [
      await overHttp(project, server),
      await connect(project, new SSEClientTransport(new URL(server.sseUrl))),
      await connect(project, [server.stdio.command, ...server.stdio.args]),
    ];
    const pids = [];
    for (const [at, { call }] of clients.entries())
      pids.push(Number(/"n(\d+)0000\d"/.exec(await call("add", { title: `note ${at}` }))[1]));
    expect(new Set(pids).size).toBe(3);
    expect((await server.close()).recordings).toHaveLength(3);
    expect(alive(pids)).toEqual([]);
    expect(await recordings(project)).toMatchObject(
      Array(3).fill({ status: "finished", calls: 1, tags: { env: "staging" } }),
    );
    const { metadata, session } = JSON.parse(project.read("all.vcr"));
    expect([
      metadata.tags.env,
      session.interactions.filter(({ request }) => request.method === "tools/call").length,
    ]).toEqual(["staging", 3]);
    expect(project.read("all.vcr")).not.toContain(project.root);
  });

  test("keeps apart clients with no session and one id, and ends a session whose server has gone", async ({
    project,
    expect,
  }) => {
    const { output, child } = project.start(["proxy", "--port", "0", "--json", "--", ...NOTES]);
    await until(() => output.stdout.endsWith("}\n") || child.exitCode !== null, 170_000);
    const { url } = JSON.parse(output.stdout);
    const post = (name, given, headers) => {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: given } });
      return fetch(url, { method: "POST", body, headers });
    };
    const never = await post("wait", {}, { accept: "text/event-stream" });
    expect(await (await post("echo", { mine: 2 })).json()).toMatchObject({ id: 1, result: text('{"mine":2}') });
    await never.body.cancel();

    const { client, call } = await overHttp(project, { url });
    process.kill(Number(/"n(\d+)0000\d"/.exec(await call("add", { title: "a" }))[1]));
    const headers = { "mcp-session-id": client.transport.sessionId };
    expect(await until(async () => (await post("echo", {}, headers).catch(() => {}))?.status === 404, 170_000)).toBe(
      true,
    );
  });

  test("a tag names recordings for inspect, replay and forget", async ({ project, expect }) => {
    project.write("shop.vcr", SHOP);
    for (const env of ["test", "live"]) await project.cli("import", "shop.vcr", "--tag", `env=${env}`);
    expect(await project.items("shift=early", "recordings")).toHaveLength(2);
    expect((await project.cli("export", "env=test", "out.vcr")).code).toBe(0);
    expect(JSON.parse(project.read("out.vcr")).metadata.tags).toEqual({ shift: "early", env: "test" });
    await project.cli("forget", "env=live");
    expect(await recordings(project)).toMatchObject([{ tags: { env: "test" } }]);
    expect((await project.cli("import", "shop.vcr", "--tag", "bare")).code).toBe(2);
  });
});

describe.concurrent("cassette", () => {
  test("records once, and then replays across connections with no server", async ({ project, expect }) => {
    const session = async (server) => {
      const [first, second] = [await overHttp(project, server), await overHttp(project, server)];
      const before = await first.call("list");
      await first.call("add", { title: "kept" });
      return [before, await second.call("list")];
    };
    const options = { cwd: project.root };
    await expect(
      cassette("notes.vcr", { command, args }, () => Promise.reject(new Error("it failed")), {
        ...options,
        record: true,
      }),
    ).rejects.toThrow("it failed");
    expect(existsSync(project.path("notes.vcr"))).toBe(false);
    expect(await cassette("notes.vcr", { command, args }, session, { ...options, record: true })).toEqual([
      "[]",
      '["kept"]',
    ]);
    rmSync(project.path("notes.jsonl"));
    expect(await cassette("notes.vcr", { command: "no-such-server" }, session, options)).toEqual(["[]", '["kept"]']);
    expect([existsSync(project.path("notes.jsonl")), existsSync(project.path(".shakedown"))]).toEqual([false, false]);

    const swallowing = async (server) =>
      (await overHttp(project, server)).call("add", { title: "other" }).catch(() => {});
    await expect(cassette("notes.vcr", { command, args }, swallowing, options)).rejects.toThrow(
      /No recorded answer.*SHAKEDOWN_RECORD=1/,
    );
  });

  test("an override is set, and taken back, after the start", async ({ project, expect }) => {
    const server = await replay(project.write("shop.vcr", SHOP), { cwd: project.root });
    project.defer(() => server.close());
    const { call } = await overHttp(project, server);
    await server.override("price", text("free"));
    expect(await call("price", { item: "bun" })).toBe("free");
    await server.override("price");
    expect(await call("price", { item: "bun" })).toBe("2");
    await expect(server.override("prise", text(""))).rejects.toThrow("Did you mean price");
  });
});

describe.concurrent("breaking changes", () => {
  const shop = (answer, latency) => cassetteOf([["price", { item: "tea" }, answer, latency]]);

  test.for([
    ["a field is gone", shop('{"cost":4}'), 1, ["field-removed"]],
    ["a tool is gone", cassetteOf([["cost", {}, "4"]]), 1, ["tool-removed"]],
    ["no call is in both", cassetteOf([["price", { item: "rum" }, "4"]]), 3, []],
    ["a value changed, more slowly", shop('{"price":5}', 900), 0, []],
  ])("where %s", async ([, changed, code, kinds], { project, expect }) => {
    const files = [project.write("a.vcr", shop('{"price":4}')), project.write("b.vcr", changed)];
    expect((await project.cli("compare", ...files, "--breaking")).code).toBe(code);
    expect((await project.cli("compare", ...files)).code).toBe(0);
    const { breaking, changes } = await diff(...files, { cwd: project.root });
    expect(breaking.map(({ kind }) => kind)).toEqual(kinds);
    expect(changes.length).toBeGreaterThan(0);
  });

  test("a key that is a date is data", async ({ project, expect }) => {
    const day = (date) => project.write(`${date}.vcr`, shop(`{"byDay":{"${date}":3}}`));
    expect((await diff(day("2026-01-01"), day("2026-01-02"), { cwd: project.root })).verdict).toBe("pass");
  });

  test("each drift has its risk", async ({ project, expect }) => {
    const files = [project.write("a.vcr", shop("4")), project.write("b.vcr", cassetteOf([["cost", {}, "4"]]))];
    const { json } = await project.cli("compare", ...files, "--view", "contract", "--json");
    expect(json.items.map(({ kind, risk }) => `${kind} ${risk}`)).toEqual(["tool-removed high", "tool-added medium"]);
  });
});

test("JSON that is written in pieces is the same as in one", ({ expect }) => {
  const valueWith = (list) => ({
    a: { none: list([]), some: list([{ b: [1, "x\ny"] }, "z".repeat(70_000)]) },
    gone: undefined,
    c: {},
  });
  const pieces = [
    ...jsonInPieces(
      valueWith(function* (items) {
        yield* items;
      }),
    ),
  ];
  expect(pieces).toHaveLength(2);
  expect(pieces.join("")).toBe(
    `${JSON.stringify(
      valueWith((items) => items),
      null,
      2,
    )}\n`,
  );
});
