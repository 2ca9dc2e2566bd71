import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect } from "vitest";
import { replay } from "../../dist/src/index.js";
import { test } from "../support/project.js";
import { cassette, connect, NOTES, record, SHOP, shakedown } from "./support.js";

const replaying = (project, ...flags) =>
  connect(project, shakedown("replay", project.write("shop.vcr", SHOP), ...flags));
const result = (text) => ({ content: [{ type: "text", text }] });

describe.concurrent("replay", () => {
  test("gives recorded results and errors in order, and shows the nearest call on a miss", async ({ project }) => {
    const { call, client } = await replaying(project);
    expect((await client.listTools()).tools).toHaveLength(3);
    expect([
      await call("ticket"),
      await call("price", { size: "large", item: "tea" }),
      await call("ticket"),
      await call("ticket"),
    ]).toEqual(["first", "4", "second", "second"]);
    await expect(call("refund", { note: null })).rejects.toMatchObject({ code: -32000, data: { until: 9 } });
    await expect(call("price", { item: "tea" })).rejects.toThrow(
      /nearest recorded call is tools\/call price \{"item":"tea","size":"large"\}/,
    );
    expect(existsSync(project.path(".shakedown"))).toBe(false);
  });

  test.for([
    ["exact", ["2", "miss", "miss", "miss", "second", "miss"]],
    ["method_and_params", ["2", "miss", "miss", "first", "second", "miss"]],
    ["fuzzy", ["2", "4", "miss", "first", "second", "miss"]],
    ["method", ["2", "4", "2", "first", "second", "error"]],
    ["sequential", ["4", "2", "first", "second", "error", "miss"]],
  ])("matches by %s", async ([strategy, expected], { project }) => {
    const { client } = await replaying(project, "--match", strategy);
    const price = (item) => ({ name: "price", arguments: { item } });
    const seen = [];
    const ask = (params) =>
      client.callTool(params).then(
        ({ content }) => content[0].text,
        ({ message }) => (/No recorded/.test(message) ? "miss" : "error"),
      );
    for (const params of [price("bun"), price("tea"), price("jam"), { name: "ticket", _meta: { trace: 1 } }])
      seen.push(await ask(params));
    if (strategy === "exact") await ask({ name: "ticket" });
    seen.push(await ask({ name: "ticket" }), await ask({ name: "other" }));
    expect(seen).toEqual(expected);
  });

  test("with --latency a slow call is overtaken", async ({ project }) => {
    project.write(
      "slow.vcr",
      cassette([
        ["slow", {}, "slow", 600_000],
        ["quick", {}, "quick"],
      ]),
    );
    const { call } = await connect(project, shakedown("replay", "--latency", "slow.vcr"));
    const stop = new AbortController();
    expect(await Promise.race([call("slow", {}, { signal: stop.signal }), call("quick")])).toBe("quick");
    stop.abort();
  });

  test("the library serves HTTP and SSE with overrides, also to CommonJS, and reports misses", async ({ project }) => {
    expect(createRequire(import.meta.url)("../../dist/src/replay.cjs").replay).toBe(replay);
    const overrides = {
      2: result("free"),
      refund: result("done"),
      ticket: { error: { code: 5, message: "Out of paper" } },
    };
    const server = await replay(project.write("shop.vcr", SHOP), { cwd: project.root, overrides });
    project.defer(() => server.close());
    for (const transport of [
      new StreamableHTTPClientTransport(new URL(server.url)),
      new SSEClientTransport(new URL(server.sseUrl)),
    ]) {
      const { call, close } = await connect(project, transport);
      expect([await call("price", { item: "bun" }), await call("refund")]).toEqual(["free", "done"]);
      await expect(call("ticket")).rejects.toThrow("Out of paper");
      await expect(call("price")).rejects.toThrow("No recorded answer");
      await close();
    }
    expect((await fetch(server.sseUrl, { headers: { origin: "http://page.invalid" } })).status).toBe(403);
    expect((await server.close()).misses).toHaveLength(2);
    await expect(replay("shop.vcr", { cwd: project.root, overrides: { prise: result("") } })).rejects.toThrow(
      "Did you mean price?",
    );
  });
});

describe.concurrent("the library on stdio", () => {
  const started = async (project, options) => {
    const server = await replay(project.write("shop.vcr", SHOP), { cwd: project.root, ...options });
    project.defer(() => server.close());
    return { server, open: () => connect(project, [server.stdio.command, ...server.stdio.args]) };
  };

  test("reports the misses of closed and of open connections", async ({ project }) => {
    const { server, open } = await started(project);
    const [first, second] = [await open(), await open()];
    for (const { call } of [first, second]) await expect(call("price")).rejects.toThrow("No recorded answer");
    await first.close();
    expect((await server.close()).misses).toHaveLength(2);
  });

  test("judges the client", async ({ project }) => {
    const { server, open } = await started(project, { faults: ["timeout:tool=ticket"] });
    const { client, call, close } = await open();
    await client.listTools();
    for (const _ of [1, 2]) await call("ticket", {}, { timeout: 200 }).catch(() => {});
    await close();
    expect((await server.close()).client).toMatchObject({ verdict: "fail", findings: [{ check: "unsafe-retry" }] });
  });
});

describe.concurrent(".vcr files", () => {
  test("import then export keeps everything, and writes zones and no nulls", async ({ project }) => {
    await project.cli("import", project.write("shop.vcr", SHOP));
    await project.cli("export", "shop", "--out", "out.vcr");
    const expected = JSON.parse(JSON.stringify(SHOP), (key, value) => {
      if (key === "timestamp" || key === "recorded_at") return new Date(`${value}Z`).toISOString();
      return value === null && key !== "note" ? undefined : value;
    });
    expect(JSON.parse(project.read("out.vcr"))).toEqual(expected);
    expect((await project.cli("export", "shop", "out.vcr")).code).toBe(2);
  });

  const damaged = structuredClone(SHOP);
  damaged.session.interactions[4].request.method = 7;
  test.for([
    ["cut short", JSON.stringify(SHOP, null, 2).slice(0, 900), /bad\.vcr:\d+:\d+/],
    ["foreign", { http_interactions: [] }, /not a \.vcr file/],
    ["newer", { ...SHOP, format_version: "2.0.0" }, /2\.0\.0/],
    ["damaged", damaged, /session\.interactions\[4\]\.request\.method/],
  ])("one that is %s is refused with the place, and nothing is imported", async ([, content, message], { project }) => {
    expect(await project.cli("import", project.write("bad.vcr", content))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect(existsSync(project.path(".shakedown"))).toBe(false);
  });
});

describe.concurrent("fork", () => {
  async function forking(project, ...flags) {
    await record(project, "notes", async ({ call }) => {
      for (const title of ["milk", "eggs"]) await call("add", { title });
    });
    return connect(project, shakedown("fork", "notes", ...flags, "--", ...NOTES));
  }

  test("replays marked results, then lets only reads through and never repeats a write", async ({ project }) => {
    const { call, raw } = await forking(project);
    expect(await call("add", { title: "milk" })).toMatch(/milk.*\n.*was replayed/);
    expect(await call("list")).toBe('["milk","eggs"]');
    expect(await call("add", { title: "eggs" })).toContain("was replayed");
    expect(await raw("add", { title: "jam" })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("--allow-live-writes") }],
    });
    expect(await call("list")).toBe('["milk","eggs"]');
  });

  test("its notice is no difference to compare, which needs two recordings", async ({ project }) => {
    const { client, call, close } = await forking(project);
    await client.listTools();
    for (const title of ["milk", "eggs"]) await call("add", { title });
    await close();
    const { items } = (await project.cli("compare", "notes", "notes-fork", "--json")).json;
    expect(items).toHaveLength(3);
    expect(items.flatMap(({ differences }) => differences).filter(({ kind }) => kind !== "slower")).toEqual([]);
    expect(await project.cli("compare", "notes")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("A second recording"),
    });
  });

  test("swaps one result, unmarked, and writes when allowed", async ({ project }) => {
    project.write("full.json", result("The list is full."));
    const { call, raw } = await forking(project, "--replace", "1=full.json", "--faithful", "--allow-live-writes");
    expect(await raw("add", { title: "milk" })).toEqual(result("The list is full."));
    await call("add", { title: "jam" });
    expect(await call("list")).toBe('["milk","eggs","jam"]');
  });
});
