import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CreateMessageRequestSchema, CreateMessageResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect } from "vitest";
import { until } from "../../dist/src/engine/base/wait.js";
import { replay } from "../../dist/src/index.js";
import { sqliteDriver } from "../../dist/store/driver.js";
import { alive, test } from "../support/project.js";
import {
  connect,
  EVERYTHING,
  MODERN,
  modernTour,
  NODE,
  NOTES,
  record,
  recordings,
  SHOP,
  shakedown,
} from "./support.js";

const PIPES = { stdio: "pipe" };
const SAMPLE = { role: "assistant", model: "m", content: { type: "text", text: "sampled" } };
const LONG = { name: "trigger-long-running-operation", arguments: { duration: 0.2, steps: 2 } };

async function tour(project, server) {
  const asked = [];
  const prepare = (client) =>
    client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => asked.push(params) && SAMPLE);
  const { client, raw, close } = await connect(project, server, { capabilities: { sampling: {} }, prepare });
  // From the wire: the SDK drops progress that arrives in one chunk with the reply.
  const progress = [];
  const { onmessage } = client.transport;
  client.transport.onmessage = (message) => {
    if (message.method === "notifications/progress") progress.push(message.params.progress);
    onmessage(message);
  };
  const sum = await raw("get-sum", { a: 2, b: 3 });
  const { resources } = await client.listResources();
  const seen = {
    server: [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()],
    tools: await client.listTools(),
    calls: [
      sum,
      await raw(LONG.name, LONG.arguments, { onprogress() {} }),
      await raw("trigger-sampling-request", { prompt: "p" }),
    ],
    resources: [resources, await client.readResource({ uri: resources[0].uri })],
    progress,
    asked,
  };
  await close();
  return seen;
}

describe.concurrent("the proxy is transparent", () => {
  test("the 1.x client sees the same tools, progress, sampling and resources, live and replayed", async ({
    project,
  }) => {
    const direct = await tour(project, EVERYTHING);
    expect(direct.progress).toEqual([1, 2]);
    expect(direct.asked).toHaveLength(1);
    expect(await tour(project, shakedown("proxy", "--name", "all", "--", ...EVERYTHING))).toEqual(direct);
    expect(await tour(project, shakedown("replay", "all"))).toEqual(direct);

    await project.cli("export", "all", "all.vcr");
    await project.cli("import", "all.vcr", "--name", "again");
    const [before, after] = await Promise.all(["all", "again"].map((name) => project.items(name, "events")));
    const withoutIds = (events) => events.map(({ id: _, cut: __, start: ___, ...event }) => event);
    expect(withoutIds(after)).toEqual(withoutIds(before));
    await project.cli("export", "again", "again.vcr");
    expect(JSON.parse(project.read("again.vcr")).session).toEqual(JSON.parse(project.read("all.vcr")).session);
  });

  test("the 2.x client sees the same in the modern era", async ({ project }) => {
    const modern = (server) => modernTour(project, server, { pin: "2026-07-28" }, { name: "hello", arguments: {} });
    const direct = await modern(MODERN);
    expect(direct[1].content[0].text).toBe("hi");
    await project.cli("lock", "m.lock", "--", ...MODERN);
    expect(await modern(shakedown("proxy", "--name", "m", "--lock", "m.lock", "--", ...MODERN))).toEqual(direct);
    const served = await replay("m", { cwd: project.root });
    project.defer(() => served.close());
    expect(await modern(shakedown("proxy", "--url", served.url))).toEqual(direct);
  });

  test("bytes, stderr and the exit code pass unchanged", async ({ project }) => {
    const script = 'process.stdin.pipe(process.stdout); process.stderr.write("log é"); process.exitCode = 7';
    const { child, ended } = project.start(["proxy", "--", NODE, "-e", script], PIPES);
    const text = `{ "jsonrpc":"2.0" , "id":12345678901234567890,"method":"é"}\r\nnot json\n\n{"result":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n${"x".repeat(500_000)}\nno newline`;
    child.stdin.end(text);
    expect(await ended).toMatchObject({ code: 7, stdout: text, stderr: "log é" });
    expect(project.leftovers()).toEqual([]);
    expect(await recordings(project)).toMatchObject([{ status: "finished" }]);
  });

  test.for([
    ["a handled signal", 'process.on("SIGTERM", () => process.exit(9));', "SIGTERM", [9, null]],
    ["a fatal signal", "", "SIGINT", [null, "SIGINT"]],
    ["its own death", "", "SIGKILL", [null, "SIGKILL"]],
  ])("%s ends the server and the proxy alike", async ([, handler, signal, exit], { project }) => {
    const { child, output } = project.start(
      ["proxy", "--", NODE, "-e", `${handler} console.log(process.pid); setInterval(() => {}, 1e3)`],
      PIPES,
    );
    await once(child.stdout, "data");
    child.kill(signal);
    expect(await once(child, "exit")).toEqual(exit);
    expect(await until(() => alive([Number(output.stdout)]).length + project.leftovers().length === 0, 30_000)).toBe(
      true,
    );
  });

  test("an SDK server on HTTP keeps its session, its own requests and our header, which is not stored", async ({
    project,
  }) => {
    const server = new McpServer({ name: "web", version: "1" });
    server.registerTool("ask", {}, async ({ requestInfo, sendRequest }) => {
      const { content } = await sendRequest(
        { method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } },
        CreateMessageResultSchema,
      );
      return { content: [content, { type: "text", text: requestInfo.headers.authorization }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
    await server.connect(transport);
    const http = createServer((request, response) => transport.handleRequest(request, response)).listen(0, "127.0.0.1");
    project.defer(() => http.close().closeAllConnections());
    await once(http, "listening");
    const flags = [
      "--name",
      "web",
      "--url",
      `http://127.0.0.1:${http.address().port}/`,
      "--header",
      "Authorization: Bearer ${WEB}",
    ];
    const prepare = (client) => client.setRequestHandler(CreateMessageRequestSchema, () => SAMPLE);
    const options = { env: { WEB: "s3cr3t-value-1" }, capabilities: { sampling: {} }, prepare };
    const { call, close } = await connect(project, shakedown("proxy", ...flags), options);
    expect(await call("ask")).toBe("sampled\nBearer s3cr3t-value-1");
    await close();
    expect(JSON.stringify(await project.items("web", "events"))).not.toContain("s3cr3t");
  });

  test("a url is reached over HTTP or SSE, and a remote one is refused", async ({ project }) => {
    const served = await replay(project.write("shop.vcr", SHOP), { cwd: project.root });
    project.defer(() => served.close());
    for (const url of [served.url, served.sseUrl]) {
      const { call } = await connect(project, shakedown("proxy", "--url", url));
      expect(await call("price", { item: "bun" })).toBe("2");
    }
    await served.close();
    await expect(connect(project, shakedown("proxy", "--url", served.url))).rejects.toThrow(/cannot be reached/);
    expect(await project.cli("proxy", "--url", "http://mcp.invalid/")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--allow-remote"),
    });
    expect(await project.cli("proxy", "--", "no-such-program")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not found"),
    });
  });
});

describe.concurrent("the store", () => {
  test("a broken one does not break the traffic", async ({ project }) => {
    project.write(
      ".shakedown/evidence.db",
      "This is no database, and it is long enough for SQLite to say so.".repeat(9),
    );
    const { call } = await connect(project, shakedown("proxy", "--", ...NOTES));
    expect(await call("list")).toBe("[]");
  });

  test("a full one does not break the traffic", async ({ project }) => {
    const { call } = await connect(project, [
      "sh",
      "-c",
      'ulimit -f 400; exec "$@"',
      "sh",
      ...shakedown("proxy", "--", ...NOTES),
    ]);
    for (const letter of "abc") expect(await call("echo", { text: letter.repeat(300_000) })).toHaveLength(300_011);
  });

  test("a busy one is written to afterwards", async ({ project }) => {
    const { call, close } = await connect(project, shakedown("proxy", "--", ...NOTES));
    await call("list");
    const db = new (sqliteDriver())(project.path(".shakedown/evidence.db"));
    db.exec("BEGIN IMMEDIATE");
    expect(await call("list")).toBe("[]");
    db.exec("ROLLBACK").close();
    await close();
    expect(await recordings(project)).toMatchObject([{ calls: 2, status: "finished" }]);
  });

  test("secrets reach the client and never the store; forget frees the space", async ({ project }) => {
    const [variable, password] = ["s3cr3t-value-1", "correct horse"];
    const session = async ({ call }) => {
      expect(await call("whoami")).toContain(variable);
      expect(await call("echo", { password, key: "ordinary-data", filler: "x ".repeat(200_000) })).toContain(password);
    };
    await record(project, "private", session, { SERVICE_TOKEN: variable });
    const stored = () =>
      readdirSync(project.path(".shakedown"))
        .map((name) => readFileSync(project.path(`.shakedown/${name}`), "latin1"))
        .join();
    expect(
      [variable, password, "[redacted:SERVICE_TOKEN]", "ordinary-data"].map((text) => stored().includes(text)),
    ).toEqual([false, false, true, true]);

    const { size } = statSync(project.path(".shakedown/evidence.db"));
    expect((await project.cli("forget", "private", "privat")).code).toBe(2);
    expect((await project.cli("forget", "--older-than", "1d", "--json")).json.removed).toEqual([]);
    expect((await project.cli("forget", "private", "--json")).json.removed).toHaveLength(1);
    expect(statSync(project.path(".shakedown/evidence.db")).size).toBeLessThan(size / 2);
    expect(stored()).not.toContain("ordinary-data");
  });

  test("an altered recording says so, and is not replayed", async ({ project }) => {
    await record(project, "notes", ({ call }) => call("add", { title: "milk" }));
    new (sqliteDriver())(project.path(".shakedown/evidence.db"))
      .exec("UPDATE events SET body = replace(body, 'milk', 'beer')")
      .close();
    expect((await project.cli("inspect", "notes", "--json")).json).toMatchObject({ chain: "altered" });
    expect(await project.cli("replay", "notes")).toMatchObject({ code: 2, stderr: expect.stringContaining("altered") });
  });
});
