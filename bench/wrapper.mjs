// A one-tool SDK server that reads from the API in the variable API, with no timeout.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "wrapper", version: "1" });
server.registerTool("list", { annotations: { readOnlyHint: true } }, async () => {
  const response = await fetch(`${process.env.API}/notes`);
  if (!response.ok) throw new Error(`The API answered ${response.status}`);
  return { content: [{ type: "text", text: JSON.stringify(await response.json()) }] };
});
await server.connect(new StdioServerTransport());
