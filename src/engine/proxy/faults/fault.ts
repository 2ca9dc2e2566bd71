import type { JsonObject } from "../../base/json.js";
import type { Fired } from "../../model/recording.js";

/** What follows a fault's name in `--fault NAME:key=value,…`. */
export interface Settings {
  tool?: string;
  method?: string;
  nth?: number;
  rate?: number;
  ms?: number;
  bytes?: number;
  code?: number;
  message?: string;
}

/** One request that a fault was chosen for, and the means to act on it. */
export interface FaultContext {
  request: JsonObject;
  /** Records that the fault acted. */
  fire(facts?: Pick<Fired, "canary">): void;
  /** Sends a reply on towards the client, through the faults that follow. */
  send(reply: JsonObject): void;
  sendLine(line: Buffer): void;
  hangUp(): void;
  /** Does something later, unless the connection has ended by then. */
  after(ms: number, work: () => void): void;
}

/** A fault in one connection. */
export interface Armed {
  /** Answers a chosen request, which then never reaches the server. */
  answer?(request: JsonObject): JsonObject;
  /** Decides what the client gets of the server's reply to a chosen request. */
  reply?(reply: JsonObject, context: FaultContext): void;
  /** It has acted once the request is on its way, whether or not the server ever replies. */
  actsAtOnce?: boolean;
  /** Keeps up the pretence in other requests: returns a reply, a changed request, or nothing. */
  follow?(request: JsonObject): JsonObject | undefined;
}

/** A fault that a client or a gateway is put under. It acts and never judges. */
export interface ClientFault {
  name: string;
  summary: string;
  /** The requests that it acts on. Default: tool calls, where `tool` chooses among them. */
  methods?: readonly string[];
  /** Its settings besides `nth` and `rate`. */
  takes: ReadonlyArray<keyof Settings>;
  arm(settings: Settings): Armed;
}
