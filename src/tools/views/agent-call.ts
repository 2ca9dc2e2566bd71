import { duration, named, quote, visible } from "../../engine/base/quote.js";
import type { ShownCall } from "../../engine/query/agent-calls.js";
import { callText } from "../reply.js";
import type { Context } from "../tool.js";

export function agentCallTitle({ type, server, tool, input }: ShownCall): string {
  if (type === "command") return `$ ${visible(input)}`;
  return `${server ? `${named(server)} ` : ""}${named(tool)}${input === "{}" || input === "" ? "" : ` ${visible(input)}`}`;
}

export function agentCallLine(call: ShownCall): string {
  const { id, n, outcome, exitCode, ms, answer, proxied } = call;
  const facts = [
    `#${n} ${agentCallTitle(call)}`,
    exitCode && `exit ${exitCode}`,
    ms !== undefined && duration(ms),
    answer && (outcome !== "ok" || call.type === "mcp") && quote(answer, answer.length),
    proxied && `proxied as ${proxied}`,
  ];
  return `${id}  ${outcome.padEnd(7)}  ${facts.filter(Boolean).join(" · ")}`;
}

/** How to make the call again, where that can be done. */
export function nextForAgentCall(
  { id: from, type }: Pick<ShownCall, "id" | "type">,
  context: Context,
): string | undefined {
  const isCli = context.surface === "cli";
  if (type === "command")
    return `${callText(context, isCli ? "repeat" : "plan", { from })} repeats that command, and gives its failure rate.`;
  if (type !== "mcp") return undefined;
  const call = isCli
    ? `${callText(context, "run", { from })} --confine`
    : callText(context, "plan", { from, confine: true });
  return `${call} makes that call again, on a copy of the data; regress then keeps it.`;
}
