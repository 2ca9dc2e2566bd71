// An agent of the OpenAI Agents SDK with a scripted model. Arguments: the module `mcp-shakedown/openai-agents`, and a server's script.
import { Agent, MCPServerStdio, run, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { z } from "zod";

const [module, script] = process.argv.slice(2);
const { capture } = await import(module);
setTracingDisabled(true);
const notes = new MCPServerStdio({ name: "my_notes", command: process.execPath, args: [script] });
await notes.connect();
const divide = tool({
  name: "divide",
  description: "Divides.",
  parameters: z.object({ by: z.number() }),
  execute: () => Promise.reject(new Error("Not by zero.")),
});
const model = new ScriptedModel([
  [functionCall("add_note", { title: "" }, { callId: "1" })],
  [functionCall("notes_initials", {}, { callId: "2" })],
  [functionCall("divide", { by: 0 }, { callId: "3" })],
  [assistantMessage("That is all.")],
]);
const agent = new Agent({ name: "clerk", model, tools: [divide], mcpServers: [notes] });

await run(capture(agent, { prompts: true }), "Take a note.");
await notes.close();
