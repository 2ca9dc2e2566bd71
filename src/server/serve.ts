import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { choices } from "../engine/base/choices.js";
import type { JsonObject } from "../engine/base/json.js";
import { clip, quote } from "../engine/base/quote.js";
import type { Stdio } from "../engine/base/stdio.js";
import { isAdvice, messageOf } from "../engine/base/user-error.js";
import { PACKAGE_ROOT, VERSION } from "../engine/base/version.js";
import type { Workspace } from "../engine/project/workspace.js";
import { Redactor } from "../engine/secrets/redactor.js";
import { loadTools } from "../tools/list.js";
import type { ApprovalMode, Context } from "../tools/tool.js";
import { askThrough } from "./elicit.js";
import { INSTRUCTIONS } from "./instructions.js";
import { ExactStdioTransport } from "./transport.js";

const LONGEST_ERROR = 6000;

/** Serves on stdio until the client goes or `signal` aborts. The caller then closes the workspace, which ends the runs. */
export async function serve(
  workspace: Workspace,
  approval: ApprovalMode,
  { stdin, stdout, stderr }: Stdio,
  signal: AbortSignal,
): Promise<void> {
  const server = new Server(
    { name: "shakedown", version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );

  // Hosts start every server with every session and most are never called, so the list is made at build time
  // (scripts/describe.mjs) and the tools load with the first call.
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: JSON.parse(readFileSync(`${PACKAGE_ROOT}dist/tools.json`, "utf8")),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra): Promise<CallToolResult> => {
    const [tools, { invoke }] = await Promise.all([loadTools(), import("../tools/invoke.js")]);
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool)
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool ${quote(params.name, 60)}. ${choices(
          params.name,
          tools.map(({ name }) => name),
        )}`,
      );
    const progressToken = params._meta?.progressToken;
    const progress: Context["progress"] = (done, total, message) => {
      if (progressToken === undefined) return;
      extra
        .sendNotification({
          method: "notifications/progress",
          params: { progressToken, progress: done, total, message },
        })
        .catch(() => {});
    };
    const ask = askThrough(server, extra, workspace.waits);
    try {
      const { data, text } = await invoke(tool, params.arguments, {
        workspace,
        surface: "mcp",
        approval,
        signal: extra.signal,
        progress,
        ask,
      });
      return { content: [{ type: "text", text }], structuredContent: data as JsonObject };
    } catch (error) {
      if (!isAdvice(error) && !extra.signal.aborted) stderr.write(`${inspect(error)}\n`);
      const text = isAdvice(error)
        ? error.message
        : `Shakedown failed: ${messageOf(error)}. This is a bug; its stderr has the details.`;
      return { isError: true, content: [{ type: "text", text: clip(new Redactor().text(text), LONGEST_ERROR) }] };
    }
  });

  const gone = new Promise((resolve) => {
    server.onclose = (): void => resolve(undefined);
    signal.addEventListener("abort", resolve);
    stdin.once("end", resolve).once("close", resolve);
    stdout.on("error", resolve);
  });
  await server.connect(new ExactStdioTransport(stdin, stdout));
  await gone;
  // First, so that the runs read as interrupted and not as cancelled by their callers.
  for (const run of workspace.live.values()) run.stop("interrupted");
}
