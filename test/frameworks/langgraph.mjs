// A LangGraph agent with a scripted model. Arguments: the module `mcp-shakedown/langgraph`, and a server's script.
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { z } from "zod";

const [module, script] = process.argv.slice(2);
const { capture } = await import(module);
const mcp = new MCPAdapter({ servers: { my_notes: { command: process.execPath, args: [script] } } });
const divide = tool(() => Promise.reject(new Error("Not by zero.")), {
  name: "divide",
  schema: z.object({ by: z.number() }),
});
const llm = fakeModel()
  .respondWithTools([{ name: "my_notes_add_note", args: { title: "" } }])
  .respondWithTools([{ name: "my_notes_notes.initials", args: {} }])
  .respondWithTools([{ name: "divide", args: { by: 0 } }])
  .respond(new AIMessage("That is all."));
const agent = createReactAgent({ llm, tools: [...(await mcp.getTools()), divide] });

await agent.invoke(
  { messages: [{ role: "user", content: "Take a note." }] },
  { callbacks: [capture({ mcp, prompts: true })] },
);
await mcp.close();
