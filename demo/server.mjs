// The demo's order server: MCP on stdio with no dependencies. What it stores, and how, is in orders.mjs.
import { createInterface } from "node:readline";
import { listOrders, placeOrder } from "./orders.mjs";

const text = { type: "string" };
const tools = [
  {
    name: "place_order",
    description: "Places an order. Sending the same orderId again is safe.",
    inputSchema: { type: "object", properties: { orderId: text, item: text }, required: ["orderId", "item"] },
    annotations: { readOnlyHint: false, idempotentHint: true, openWorldHint: false },
  },
  {
    name: "list_orders",
    description: "Lists all orders.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
];

const content = (value) => [{ type: "text", text: JSON.stringify(value) }];

function callTool({ name, arguments: { orderId, item } = {} }) {
  if (name === "list_orders") return { content: content(listOrders()) };
  if (name !== "place_order") throw new Error(`There is no tool ${name}.`);
  if (typeof orderId !== "string" || typeof item !== "string") throw new Error("orderId and item must be text.");
  return { content: content(placeOrder(orderId, item)) };
}

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "orders", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools }),
  "tools/call": (params) => {
    try {
      return callTool(params);
    } catch (error) {
      return { isError: true, content: content(error.message) };
    }
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) continue;
    const answer = Object.hasOwn(methods, method)
      ? { result: methods[method](params) }
      : { error: { code: -32601, message: "Method not found" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  } catch {
    console.error("Ignored a line that is not a message.");
  }
}
