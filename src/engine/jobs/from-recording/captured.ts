// The recording and the server behind a call that a hook captured.
import type { JsonObject } from "../../base/json.js";
import { named, quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { trafficOf } from "../../capture/as-traffic.js";
import { storedConversation } from "../../capture/conversation.js";
import { HOOK_HOSTS } from "../../capture/hosts/list.js";
import { INPUT_LIMIT } from "../../capture/storable.js";
import { type AgentCall, type Conversation, wentWrong } from "../../model/conversation.js";
import { isSpeltAs } from "../../model/mcp.js";
import { alteredText, type Call, type Recording } from "../../model/recording.js";
import { search, usualPlaces } from "../../project/config/files.js";
import type { Workspace } from "../../project/workspace.js";
import { AgentCalls } from "../../query/agent-calls.js";
import { proxiedCalls } from "../../query/proxied.js";

/** What a plan is made from. */
export interface Origin {
  recording: Recording;
  call: Call;
  /** The config entry of its server, where the recording does not say what that is. */
  entry?: { config: string; server: string };
  notes?: string[];
}

export interface Captured {
  conversation: Conversation;
  call: AgentCall;
}

export function callNameOf(from: string): { source: string; mark?: string; number: number } {
  const [, source = from, mark, number] = /^(.+)([.#])(\d+)$/.exec(from) ?? [];
  return { source, mark, number: Number(number) };
}

/** `undefined` unless `from` names a conversation. One alone stands for its last failure, of `type` if that is given. */
export function capturedCall(from: string, type: "command" | undefined, workspace: Workspace): Captured | undefined {
  const { source, mark, number } = callNameOf(from);
  const conversation = storedConversation(workspace, source);
  if (!conversation) return undefined;
  if (conversation.altered !== undefined)
    throw new UserError(`${alteredText(conversation)} It can be inspected but not used.`);
  const calls = conversation.calls.filter((one) => one.type === "mcp" || one.type === "command");
  const known = new AgentCalls(workspace, conversation);
  const failed = calls.filter((one) => wentWrong({ outcome: known.outcomeOf(one) }));
  const call = mark
    ? calls.find(({ n, seq }) => (mark === "#" ? n : seq) === number)
    : (failed.findLast((one) => one.type === (type ?? "mcp")) ?? failed.at(-1));
  if (!call) {
    const some = calls.slice(-5).map(({ seq, tool }) => `${conversation.id}.${seq} (${named(tool)})`);
    throw new UserError(
      `${quote(from, 80)} ${mark ? "is neither an MCP call nor a shell command" : "has no MCP call or shell command that failed"}. ${some.length > 0 ? `Name one, such as ${some.join(", ")}.` : "The conversation has none."}`,
    );
  }
  if (call.report().isInputCut) {
    throw new UserError(
      `The input of ${quote(from, 80)} had over ${INPUT_LIMIT / 1024} KiB and was cut, so it cannot be sent again. shakedown wrap records calls whole.`,
    );
  }
  return { conversation, call };
}

/** In the config of the host that made the call, before any other's. */
function entryOf(server: string, agent: string, workspace: Workspace, isOwn: boolean): Origin["entry"] {
  const title = HOOK_HOSTS.find(({ name }) => name === agent)?.title;
  const places = usualPlaces(workspace).filter(({ owner }) => (title !== undefined && owner?.name === title) === isOwn);
  const servers = search(places, workspace.root).flatMap((file) => file.servers);
  // Claude Code prefers its local scope, which is in the user's file.
  const ordered = servers.toSorted((a, b) => Number(b.isLocal ?? false) - Number(a.isLocal ?? false));
  const found = ordered.find((one) => one.server === server) ?? ordered.find((one) => isSpeltAs(one.server, server));
  return found && { config: found.config, server: found.server };
}

export function originOf({ conversation, call }: Captured, given: JsonObject, workspace: Workspace): Origin {
  const id = `${conversation.id}.${call.seq}`;
  const proxied = proxiedCalls(workspace, conversation).get(call);
  if (proxied) return { ...proxied, notes: [`That is ${id} as the proxy recorded it.`] };
  const { server = "" } = call;
  const isSameServer = ({ server: other = "" }: AgentCall): boolean =>
    isSpeltAs(other, server) || isSpeltAs(server, other);
  // One that is asked for by its id is sent, though the host never did.
  const calls = conversation.calls.map((one) => (one === call && one.outcome === "not-run" ? asUnanswered(one) : one));
  const traffic = trafficOf({ ...conversation, calls }, (one) => isSameServer(one) && !one.report().isInputCut);
  const own = traffic.calls.find(({ request }) => request.seq === call.seq) as Call;
  if (["command", "url", "config", "server"].some((key) => key in given)) return { recording: traffic, call: own };
  const { target } = call.report();
  const entry =
    entryOf(server, conversation.agent, workspace, true) ??
    (target ? undefined : entryOf(server, conversation.agent, workspace, false));
  if (entry || target) return { recording: { ...traffic, header: { ...traffic.header, target } }, call: own, entry };
  throw new UserError(
    `${id} went to ${server ? `the server ${quote(server, 80)}, which is in no config of this project or of yours` : "a server that its host did not name"}. Name it beside from: with --config FILE --server NAME, or its command after --.`,
  );
}

const asUnanswered = (call: AgentCall): AgentCall => ({ ...call, outcome: "unknown", report: () => call.report() });
