// Asks the official clients whether they can use a message.
import { Client as NewerClient } from "@modelcontextprotocol/client";
import * as older from "@modelcontextprotocol/sdk/types.js";
import { MODERN } from "./support.js";

const OLDER_RESULTS = {
  initialize: older.InitializeResultSchema,
  ping: older.EmptyResultSchema,
  "tools/list": older.ListToolsResultSchema,
  "tools/call": older.CallToolResultSchema,
  "resources/read": older.ReadResourceResultSchema,
  task: older.CreateTaskResultSchema,
  "tasks/get": older.GetTaskResultSchema,
  "tasks/cancel": older.CancelTaskResultSchema,
};

const fits = (schema, value) => schema.safeParse(value).success;

/** The 1.x client, which speaks the legacy revisions, by the schemas that it exports. */
export const legacyClient = {
  takesResult: (method, result) =>
    fits(older.JSONRPCMessageSchema, { jsonrpc: "2.0", id: 1, result }) && fits(OLDER_RESULTS[method], result),
  takesParams(method, params) {
    const isNotification = method.startsWith("notifications/");
    return (
      fits(older.JSONRPCMessageSchema, { jsonrpc: "2.0", ...(isNotification ? {} : { id: 1 }), method, params }) &&
      fits(isNotification ? older.ServerNotificationSchema : older.ServerRequestSchema, { method, params })
    );
  },
};

const DISCOVERED = { resultType: "complete", supportedVersions: [MODERN], capabilities: { tools: {}, resources: {} } };
const ANSWERS = {
  "roots/list": { roots: [] },
  "elicitation/create": { action: "decline" },
  "sampling/createMessage": { role: "assistant", model: "none", content: { type: "text", text: "" } },
};

/** The 2.x client in the modern era. It exports no schemas for that, so it is sent each message and watched. */
export async function modernClient() {
  const capabilities = { roots: {}, sampling: { tools: {} }, elicitation: { form: {}, url: {} } };
  const client = new NewerClient(
    { name: "test", version: "1" },
    { capabilities, versionNegotiation: { mode: { pin: MODERN } } },
  );
  const replies = [DISCOVERED];
  let refuse = () => {};
  const transport = {
    start: async () => {},
    close: async () => transport.onclose?.(),
    async send({ id }) {
      if (id !== undefined) queueMicrotask(() => transport.onmessage({ jsonrpc: "2.0", id, result: replies.shift() }));
    },
  };
  for (const [method, answer] of Object.entries(ANSWERS)) client.setRequestHandler(method, () => answer);
  await client.connect(transport);
  client.onerror = () => refuse(false);
  return {
    close: () => client.close(),
    takesResult(shape, result) {
      const method = shape === "input_required" ? "tools/call" : shape;
      const resultType = shape === "input_required" ? shape : "complete";
      replies.splice(0, replies.length, { ...result, resultType }, { resultType: "complete", content: [] });
      const params = { "tools/call": { name: "work" }, "resources/read": { uri: "file:///a" } }[method] ?? {};
      return new Promise((resolve) => {
        refuse = resolve;
        client.request({ method, params }).then(
          () => resolve(true),
          () => resolve(false),
        );
      });
    },
    takesParams: (method, params) =>
      new Promise((resolve) => {
        refuse = resolve;
        client.setNotificationHandler(method, () => resolve(true));
        transport.onmessage({ jsonrpc: "2.0", method, params });
      }),
  };
}
