// Runs a gateway once: we are its client, on stdio, and make the recording's tool calls through it.
import { type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { messageOf } from "../../base/user-error.js";
import { Inconclusive } from "../../model/event.js";
import { isSpeltAs, type ToolInfo, textsOf } from "../../model/mcp.js";
import type { Call } from "../../model/recording.js";
import type { Command } from "../../process/process-tree.js";
import { type Dialect, NoHandshake, Redial } from "../../protocol/handshake.js";
import { paramsOf } from "../../protocol/messages.js";
import { Session } from "../../protocol/session.js";
import { Redactor } from "../../secrets/redactor.js";
import { type ClientBounds, type ClientRun, refuseUnstartable } from "./client.js";

/** A gateway may put its server's name before a tool's. */
function nameIn(tools: readonly ToolInfo[], tool: string): string {
  const names = tools.map(({ name }) => name);
  const hasPrefix = (name: string): boolean =>
    /[^a-z\d]$/i.test(name.slice(0, -tool.length)) && isSpeltAs(tool, name.slice(-tool.length));
  return names.find((name) => name === tool) ?? names.find(hasPrefix) ?? tool;
}

/** It goes on after an error, as an agent does, and stops where it has had to give up waiting. */
async function callThrough(
  session: Session,
  calls: readonly Call[],
): Promise<{ succeeded: string[]; unanswered?: string; problem?: string }> {
  const succeeded: string[] = [];
  let problem: string | undefined;
  for (const { tool = "", request, outcome } of calls) {
    const params: JsonObject = {
      name: nameIn(session.peer.tools, tool),
      arguments: objectOf(paramsOf(request.message).arguments),
    };
    const pending = session.peer.request("tools/call", params);
    const answer = await pending.answer;
    if (answer.kind === "result" && answer.result.isError !== true) succeeded.push(tool);
    else if (answer.kind === "result" || answer.kind === "error") {
      const said = answer.kind === "error" ? stringOf(answer.error.message) : textsOf(answer.result).join("\n");
      if (outcome === "ok") problem ??= `${named(tool)} failed: ${said}`;
    } else {
      if (!session.tree?.exit) await session.cancel(pending);
      return { succeeded, unanswered: tool, problem: problem ?? `${named(tool)} got no answer.` };
    }
  }
  return { succeeded, problem };
}

export async function runGateway(
  command: Command,
  calls: readonly Call[],
  bounds: ClientBounds & { exitMs: number },
  dialect: Dialect = {},
): Promise<ClientRun> {
  const abort = (): void => session.peer.abandonAll();
  const options = { ...bounds, command, dialect, startMs: bounds.timeoutMs, redactor: new Redactor() };
  const session: Session = new Session({ ...options, record: () => 0, abort });
  bounds.signal.addEventListener("abort", abort);
  try {
    await session.open();
    const { problem, ...made } = await callThrough(session, calls);
    const hasExited = session.tree?.exit !== undefined;
    await session.leave();
    return { exit: session.tree?.exit, problem, gateway: { ...made, hasExited } };
  } catch (error) {
    bounds.signal.throwIfAborted();
    refuseUnstartable(command, session.tree?.exit);
    await session.destroy();
    if (error instanceof Redial && !dialect.protocol) return runGateway(command, calls, bounds, error.dialect);
    if (!(error instanceof NoHandshake || error instanceof Redial || error instanceof Inconclusive)) throw error;
    // A gateway may refuse to start where its server is at fault.
    return { exit: session.tree?.exit, problem: messageOf(error), gateway: { succeeded: [], hasExited: false } };
  } finally {
    bounds.signal.removeEventListener("abort", abort);
    await session.destroy();
  }
}
