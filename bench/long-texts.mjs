// A server whose every result is 100 kB of text.
import { createInterface } from "node:readline";

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "texts", version: "1" },
  }),
  "tools/call": ({ arguments: { n } }) => ({
    content: [{ type: "text", text: `Page ${n} of a long book. `.repeat(5000).slice(0, 100_000) }],
  }),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method]?.(params) ?? {} }));
});
