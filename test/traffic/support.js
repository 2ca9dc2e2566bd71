import { join } from "node:path";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI, published } from "../support/project.js";

export const NODE = process.execPath;
export const NOTES = [NODE, join(import.meta.dirname, "fixtures/notes.mjs")];
export const MODERN = [NODE, join(import.meta.dirname, "fixtures/modern.mjs")];
export const EVERYTHING = [NODE, published("everything-2026.8.31")];

export const shakedown = (...args) => [NODE, CLI, ...args];
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

/** What a stdio transport needs to start a command in the project. */
export const serverIn = (project, [command, ...args], env) => ({
  command,
  args,
  cwd: project.root,
  env: { TMPDIR: project.tmp, ...env },
  stderr: "ignore",
});

/** An SDK client on a transport, or on a command. `call` gives a tool's text; `errors` is what the client complained of. */
export async function connect(project, server, { env, capabilities, prepare } = {}) {
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  prepare?.(client);
  project.defer(() => client.close());
  await client.connect(Array.isArray(server) ? new StdioClientTransport(serverIn(project, server, env)) : server);
  const raw = (name, given = {}, options) => client.callTool({ name, arguments: given }, undefined, options);
  return { client, errors, raw, call: async (...call) => textOf(await raw(...call)), close: () => client.close() };
}

/** The tools and one call's result, as the 2.x client sees them. */
export async function modernTour(project, server, mode, call) {
  const client = new ModernClient({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  project.defer(() => client.close());
  await client.connect(new ModernStdio(serverIn(project, server)));
  const seen = [(await client.listTools()).tools, await client.callTool(call)];
  await client.close();
  return seen;
}

export async function recordings(project) {
  return (await project.cli("inspect", "--view", "recordings", "--json")).json.items;
}

/** Records a session with the notes server under a name. */
export async function record(project, name, session, env) {
  const connection = await connect(project, shakedown("proxy", "--name", name, "--", ...NOTES), { env });
  await connection.client.listTools();
  await session(connection);
  await connection.close();
}

/** A .vcr document of `[tool, arguments, answer, latency]` calls, in the Python writer's form: nulls, and no zones. */
export function cassette(calls) {
  const tools = [...new Set(calls.map(([name]) => name))].map((name) => ({ name, inputSchema: { type: "object" } }));
  const interaction = (method, params, answer, latency, at) => ({
    sequence: at,
    timestamp: `2026-03-01T09:00:${String(at + 1).padStart(2, "0")}.250000`,
    direction: "client_to_server",
    request: { jsonrpc: "2.0", id: at + 1, method, params },
    response: { jsonrpc: "2.0", id: at + 1, result: null, error: null, ...answer },
    notifications: [],
    latency_ms: latency,
  });
  const answerOf = (answer) =>
    typeof answer === "string" ? { result: { content: [{ type: "text", text: answer }] } } : answer;
  const [serverInfo, clientInfo] = ["shop", "till"].map((name) => ({ name, version: "1" }));
  const opening = { protocolVersion: "2024-11-05", capabilities: { tools: {} } };
  return {
    format_version: "1.0.0",
    metadata: {
      version: "1.0.0",
      recorded_at: "2026-03-01T09:00:00",
      transport: "stdio",
      client_info: clientInfo,
      server_info: serverInfo,
      server_command: null,
      server_args: [],
      tags: { shift: "early" },
    },
    session: {
      initialize_request: { jsonrpc: "2.0", id: 0, method: "initialize", params: { ...opening, clientInfo } },
      initialize_response: { jsonrpc: "2.0", id: 0, result: { ...opening, serverInfo }, error: null },
      capabilities: opening.capabilities,
      interactions: [
        interaction("tools/list", null, { result: { tools } }, 3, 0),
        ...calls.map(([name, given, answer, latency = 1.5], at) =>
          interaction("tools/call", { name, arguments: given }, answerOf(answer), latency, at + 1),
        ),
      ],
    },
  };
}

export const SHOP = cassette([
  ["price", { item: "tea", size: "large" }, "4"],
  ["price", { item: "bun" }, "2"],
  ["ticket", {}, "first"],
  ["ticket", {}, "second"],
  ["refund", { note: null }, { error: { code: -32000, message: "Till is closed", data: { until: 9 } } }],
]);
