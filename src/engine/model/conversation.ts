import type { ConversationKey } from "../../../store/conversations.js";
import type { JsonObject } from "../base/json.js";
import type { Stamp } from "./event.js";
import type { RecordedTarget } from "./recording.js";

export const CONVERSATION_VERSION = 1;

/** `mcp`: a server's tool. `command`: a shell's. `edit`: one that writes files. `tool`: any other of the agent's own. */
export type CallType = "mcp" | "command" | "edit" | "tool";

/**
 * `lost`: the connection ended, time ran out or it was interrupted, so it may have taken effect. `not-run`: it was
 * announced and never made, as where permission is refused. `unknown`: the host did not say how it went.
 */
export type AgentOutcome = "ok" | "error" | "lost" | "not-run" | "unknown";

export interface FileDiff {
  /** From the project root, where it is in the project. */
  file: string;
  /** Lines that begin with `+`, `-`, a space or `@@`. */
  diff?: string;
}

/** The files of a project at one moment. There is one only where `sourceOfTruth` is set. */
export interface Snapshot {
  /** What `sourceOfTruth` said. */
  patterns: string[];
  /** A text is stored with the first of a conversation's snapshots that has its hash. */
  specs: Record<string, { hash: string; text?: string }>;
  /** Set where there were more than could be hashed. */
  specsCut?: true;
  /** Of the other files: how many there are, and those changed last, with their times and sizes. Absent for too many. */
  others?: { count: number; newest: Record<string, [ctimeMs: number, size: number]> };
}

/** What a host says of one call. Several reports may speak of the same. */
export interface CallReport {
  /** `call`: it is about to be made. */
  kind: "call" | "result";
  /** The host's id for the call, which some hosts also send to the server. */
  id?: string;
  turn?: string;
  type: CallType;
  tool: string;
  server?: string;
  /** Set where `tool` is spelt as its server does. Some hosts replace a dot or a dash with `_`. */
  isExact?: true;
  /** The server, where the host says what it is. */
  target?: RecordedTarget;
  input?: unknown;
  /** Set where `input` was too large to keep whole. */
  isInputCut?: true;
  /** For a command: its folder, from the project root. */
  cwd?: string;
  /** In a `call`, the outcome unless a result follows. */
  outcome: AgentOutcome;
  /** The error, or a command's output. */
  output?: string;
  /** An MCP tool's result. */
  result?: JsonObject;
  exitCode?: number;
  ms?: number;
  diffs?: FileDiff[];
  /** The hook that told it, where two may tell of one call and give no id. */
  via?: string;
  /** Set for a report that is of use only if the call is known. */
  amends?: true;
  snapshot?: Snapshot;
}

export interface TurnReport {
  /** `idle`: no turn is going on, and the files are as `snapshot` says. */
  kind: "turn" | "turn-end" | "idle";
  turn?: string;
  prompt?: string;
  snapshot?: Snapshot;
}

export type Report = CallReport | TurnReport;

/** What one hook, or one callback of a framework, leaves in the inbox. */
export interface InboxEntry extends ConversationKey {
  version: number;
  /** Milliseconds since 1970. */
  time: number;
  reports: Report[];
}

/** The first event of every conversation. */
export interface ConversationHeader {
  kind: "start";
  version: number;
  time: string;
  agent: string;
}

export type ConversationEvent = (ConversationHeader | Report) & Stamp;

/** One call of an agent's, in outline. */
export interface AgentCall extends Stamp {
  /** From 1, in the conversation. */
  n: number;
  turn: number;
  hostId?: string;
  type: CallType;
  tool: string;
  server?: string;
  outcome: AgentOutcome;
  exitCode?: number;
  ms?: number;
  /** Equal for calls with equal input. */
  inputHash: string;
  /** The events that tell of it. */
  events: number[];
  /** All that they say, read from the store. */
  report(): CallReport;
}

export interface Turn extends Stamp {
  n: number;
  hostId?: string;
  hasEnded: boolean;
  /** The event that holds its prompt. */
  promptEvent?: number;
  calls: AgentCall[];
  /** The events with the snapshots from its start and from its end. */
  before?: number;
  after?: number;
}

/** A conversation's outline. What was said stays in the store until it is asked for. */
export interface Conversation {
  id: string;
  agent: string;
  /** Milliseconds since 1970. */
  startedAt: number;
  turns: Turn[];
  calls: AgentCall[];
  /** For each hash of a specification file, the event that holds its text. */
  texts: Map<string, number>;
  event(seq: number): ConversationEvent;
  /** The number of the first event that was altered or removed since it was stored. */
  altered?: number;
}

export const wentWrong = ({ outcome }: Pick<AgentCall, "outcome">): boolean =>
  outcome === "error" || outcome === "lost";
