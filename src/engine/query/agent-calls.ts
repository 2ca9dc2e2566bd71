// A conversation's calls as they are shown, with what the proxy adds.
import { objectOf, stringifyJson } from "../base/json.js";
import { clip } from "../base/quote.js";
import type { AgentCall, AgentOutcome, CallType, Conversation } from "../model/conversation.js";
import { hint, type ToolInfo, textsOf } from "../model/mcp.js";
import type { Recording } from "../model/recording.js";
import { looksReadOnly } from "../plan/draft/names.js";
import type { Workspace } from "../project/workspace.js";
import { hasRetryKey } from "../protocol/messages.js";
import { hasFailed, toolsSeen } from "../protocol/recorded-calls.js";
import { type Proxied, proxiedCalls } from "./proxied.js";

export interface ShownCall {
  id: string;
  n: number;
  turn: number;
  time: string;
  type: CallType;
  server?: string;
  tool: string;
  /** A command, a file, or arguments as JSON. */
  input: string;
  outcome: AgentOutcome;
  exitCode?: number;
  ms?: number;
  /** Its error, output or result. */
  answer?: string;
  /** The id of the same call as the proxy recorded it. */
  proxied?: string;
}

/** A write that was sent again with the same arguments. */
export interface Repeat {
  earlier: AgentCall;
  later: AgentCall;
  /** The earlier one may have taken effect, and nothing lets the server tell the two apart. */
  isUnclear: boolean;
}

/** A command says at its end why it failed. */
const clipStart = (text: string, limit: number): string =>
  text.length <= limit ? text : `… (${text.length - limit} characters before) ${text.slice(-limit)}`;

export class AgentCalls {
  readonly proxied: Map<AgentCall, Proxied>;
  private readonly tools = new Map<Recording, ToolInfo[] | undefined>();

  constructor(
    workspace: Workspace,
    readonly conversation: Conversation,
  ) {
    this.proxied = proxiedCalls(workspace, conversation);
  }

  idOf({ seq }: AgentCall): string {
    return `${this.conversation.id}.${seq}`;
  }

  /** Where the host did not say how it ended, the proxy may know. */
  outcomeOf(call: AgentCall): AgentOutcome {
    const seen = this.proxied.get(call)?.call;
    if (!seen || (call.outcome !== "unknown" && call.outcome !== "not-run")) return call.outcome;
    return seen.outcome === "ok" ? "unknown" : hasFailed(seen) ? "error" : "lost";
  }

  /** `limit`: the characters of its input, and of its answer. */
  show(call: AgentCall, limit: number): ShownCall {
    const { n, turn, type, server, exitCode, ms } = call;
    const { input = "", output, result } = call.report();
    const seen = this.proxied.get(call);
    const answer = output ?? textsOf(result).join("\n");
    return {
      ...{
        id: this.idOf(call),
        n,
        turn,
        time: new Date(this.conversation.startedAt + call.at).toISOString(),
        type,
        server,
      },
      tool: seen?.call.tool ?? call.tool,
      input: clip(typeof input === "string" ? input : stringifyJson(input), limit),
      ...{ outcome: this.outcomeOf(call), exitCode, ms },
      answer: (type === "command" ? clipStart : clip)(answer.trimEnd(), limit) || undefined,
      proxied: seen && `${seen.recording.id}.${seen.call.request.seq}`,
    };
  }

  repeats(): Repeat[] {
    const latest = new Map<string, AgentCall>();
    return this.conversation.calls.flatMap((later): Repeat[] => {
      if (later.type !== "mcp" || this.outcomeOf(later) === "not-run") return [];
      const key = `${later.server} ${later.tool} ${later.inputHash}`.replace(/\W/g, "_");
      const earlier = latest.get(key);
      latest.set(key, later);
      if (!earlier || looksReadOnly(this.toolOf(later))) return [];
      const isSafe = hint(this.toolOf(later), "idempotentHint") || hasRetryKey(objectOf(later.report().input));
      return [{ earlier, later, isUnclear: !isSafe && ["lost", "unknown"].includes(this.outcomeOf(earlier)) }];
    });
  }

  /** A hook gives no annotations, so without the proxy only its name says whether it writes. */
  private toolOf(call: AgentCall): ToolInfo {
    const seen = this.proxied.get(call);
    if (seen && !this.tools.has(seen.recording)) this.tools.set(seen.recording, toolsSeen(seen.recording.calls));
    return (seen && this.tools.get(seen.recording)?.find(({ name }) => name === seen.call.tool)) ?? { name: call.tool };
  }
}
