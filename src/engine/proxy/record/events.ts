import type { JsonObject } from "../../base/json.js";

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

/** What is seen from the client's seat: `sent` by the client, `received` by it. */
export type TrafficEvent =
  | Header
  | Fired
  /** `listed`: a notification that an imported file had as an interaction of its own. */
  | { kind: "sent" | "received"; message: JsonObject; listed?: boolean }
  | { kind: "noise"; from: "client" | "server"; text: string }
  | { kind: "stderr"; text: string }
  /** Something that Shakedown did other than a fault, such as hiding a tool. */
  | { kind: "action"; action: string; detail: string }
  | { kind: "exit"; code: number | null; signal: string | null }
  /** Who ended the connection. */
  | { kind: "end"; by: "client" | "server" | "signal" };

export type Stamped = TrafficEvent & { seq: number; at: number };

/** Takes an event for the recording. Never throws and never waits. */
export type Note = (event: TrafficEvent) => void;
