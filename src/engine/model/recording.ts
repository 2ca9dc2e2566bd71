import type { RecordingStatus, Tags } from "../../../store/recordings.js";
import type { JsonObject } from "../base/json.js";
import type { ActionEvent, ExitEvent, NoiseEvent, ReceivedEvent, SentEvent, Stamp, StderrEvent } from "./event.js";
import type { ToolInfo } from "./mcp.js";

export const RECORDING_VERSION = 1;

/** The server behind a recording, in a plan's terms but as literal text. */
export interface RecordedTarget {
  command?: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  transport?: "http" | "sse";
}

/** The first event of every recording. */
export interface Header {
  kind: "start";
  version: number;
  /** When it began, in ISO form. */
  time: string;
  target?: RecordedTarget;
  /** The names, never the values, of the variables that the server inherited beyond the usual ones. */
  inherited?: string[];
  /** The config file that holds the proxy's entry, and the entry's name. */
  entry?: { config: string; server: string };
  /** As they were typed. */
  faults?: string[];
  tags?: Tags;
  /** What an imported file said about itself. */
  vcr?: { metadata: JsonObject; capabilities?: JsonObject };
}

/** A fault that acted on the request `id`. */
export interface Fired {
  kind: "fired";
  fault: string;
  id: unknown;
  /** The marker that it planted. */
  canary?: string;
  /** What the server really answered. */
  original?: JsonObject;
}

/** What is seen from the client's side: `sent` by the client, `received` by it. */
export type TrafficEvent =
  | Header
  | Fired
  /** `listed`: a notification that an imported file had as an interaction of its own. */
  | ((SentEvent | ReceivedEvent) & { listed?: boolean })
  | (NoiseEvent & { from: "client" | "server" })
  | StderrEvent
  /** Something that Shakedown did other than a fault, such as hiding a tool. */
  | Required<ActionEvent<string>>
  | ExitEvent
  /** Who ended the connection. */
  | { kind: "end"; by: "client" | "server" | "signal" };

export type Stamped = TrafficEvent & Stamp;

/** Takes an event for the recording. Never throws and never waits. */
export type Note = (event: TrafficEvent) => void;

/** A stored frame reads its message when that is asked for, so it is never copied with `...`. */
export interface Frame extends Stamp {
  readonly message: JsonObject;
}

export type Outcome = "ok" | "error" | "tool-error" | "cancelled" | "unanswered" | "listening";

/** One request with all that belongs to it. */
export interface Call {
  from: "client" | "server";
  method: string;
  tool?: string;
  /** Its number among the tool calls, from 1. */
  n?: number;
  outcome: Outcome;
  request: Frame;
  reply?: Frame;
  cancel?: Frame;
  /** The server's notifications and requests from while it was open, and from after it where no call was. */
  around: readonly Frame[];
  faults: ReadonlyArray<Omit<Fired, "original"> & { seq: number }>;
}

/** A recording's outline. Its messages and events stay in the store until they are asked for. */
export interface Recording {
  /** For a file, its path as it was given. */
  id: string;
  name: string;
  status: RecordingStatus;
  header: Partial<Header>;
  /** Its events: all, or those of some kinds, or those after one. */
  events(kinds?: ReadonlyArray<TrafficEvent["kind"]>, after?: number): Iterable<Stamped>;
  /** The time of its last event. */
  ms: number;
  /** Requests in both directions. */
  exchanges: Call[];
  /** The client's requests. */
  calls: Call[];
  /** The number of the first event that was altered or removed since it was recorded. */
  altered?: number;
}

export function alteredText({ id, altered }: Pick<Recording, "id" | "altered">): string {
  return `${id} was altered after it was recorded: its hash chain breaks at event ${altered}.`;
}

/** A request of the client's, with the recording that it is in. */
export interface ClientAttempt extends Call {
  recording: Recording;
  /** The id of its event. */
  id: string;
}

/** What one client did, over one connection or several in a row. */
export interface ClientHistory {
  recordings: readonly Recording[];
  attempts: readonly ClientAttempt[];
  /** Attempts that ask the same thing, in order. */
  series: ReadonlyArray<readonly ClientAttempt[]>;
  /** `undefined` where the client never listed them. */
  tools: readonly ToolInfo[] | undefined;
}
