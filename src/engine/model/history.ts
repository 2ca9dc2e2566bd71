import type { TrialLabel } from "../../../store/trials.js";
import { isObject, type JsonObject, objectOf } from "../base/json.js";
import type { Action, WireEvent } from "./event.js";
import type { ServerInfo } from "./mcp.js";
import { isResponse, type RequestId, type ToolInfo, textsOf } from "./mcp.js";
import type { Scenario } from "./plan.js";
import type { Phase, Trace } from "./step.js";
import type { StoreEvent } from "./store-event.js";
import type { UpstreamEvent } from "./upstream.js";

/** One file, or one text of an observer's reply. */
export interface Source {
  name: string;
  /** Of a SQLite file: its tables as JSON. Of an opaque one: its size and hash. */
  text: string;
  role: "data" | "opaque";
  /** It could not be read, and `text` holds the error. */
  failed?: boolean;
  /** For an observer that runs once for each call: that call's number. */
  n?: number;
}

/** What `expect.invariant` came to on one reading. */
export interface InvariantResult {
  holds: boolean;
  /** Where it does not hold: what it gave in place of true. */
  detail?: string;
}

/** One reading of the target's state. */
export interface Observation {
  label: string;
  by: "files" | "query";
  parts: Source[];
  /** The last event before the reading began. A reply after that does not count as acknowledged here. */
  after: number;
  /** Whether the checks hold it against the models. Of several with one label, the last counts. */
  judged?: boolean;
  invariant?: InvariantResult;
}

/** A file in `{{dir}}` that differs from what it was before the trial's first call. */
export interface FileChange {
  name: string;
  /** Absent where the file is gone. */
  hash?: string;
  size: number;
  /** Whether it was there before the first call. */
  existed: boolean;
  /** `document`: one JSON value or a database. `lines`: any other text. */
  form: "document" | "lines" | "opaque" | "folder";
  /** It is what it was, with more at its end. */
  appended: boolean;
  /** The numbers of the calls whose tokens it holds. */
  calls: number[];
}

/** `target.prepare` or `target.cleanup` has run. */
export interface StoreCommandEvent {
  kind: "command";
  field: "prepare" | "cleanup";
  command: string;
  /** How it failed, to follow its name. Absent where it exited with 0. */
  problem?: string;
  /** The end of its output. */
  text: string;
}

/** What the target's processes hold after so many calls, or sessions. A count is absent where the system has none. */
interface UsageEvent {
  kind: "memory";
  calls: number;
  sessions?: number;
  bytes: number;
  children?: number;
  descriptors?: number;
  /** It was taken once the target had been idle, or had been started again. */
  after?: "rest" | "restart";
}

export type TrialEvent =
  | (WireEvent & { session: number })
  | ({ kind: "state" } & Observation)
  | { kind: "files"; label: string; changed: FileChange[] }
  /** A file changed while a call was in flight. */
  | { kind: "change"; session: number }
  | ({ kind: "trace" } & Trace)
  /** The target had come this far when the fault acted. `phase` and `index` name a point; a timed moment has none. */
  | { kind: "paused"; where: string; phase?: Phase; index?: number }
  /** The target could not be used for this long after a fault, and then could. */
  | { kind: "waited"; ms: number; problem: string }
  /** This fresh call got no answer, though it was given time for a lock to expire. */
  | { kind: "gave-up"; call: number }
  /** Processes that a cancelled call had started, that still ran this long after the cancel, and that ended later. */
  | { kind: "children"; names: string[]; ms: number }
  /** This call, and any before it, has been given the time that the control's write took to reach the files. */
  | { kind: "stored"; call: number }
  /** A fault's own account of a step, for the timeline. No verdict rests on it. */
  | { kind: "fired"; detail: string }
  /** The hooks of a plan with `confine` kept the target from writing to these. */
  | { kind: "refused-writes"; paths: string[] }
  | StoreCommandEvent
  | StoreEvent
  | UpstreamEvent
  /** `usualMs`: it was silent, also when given a second and longer try, and at other times starts in this long. */
  | { kind: "no-start"; session: number; reason: string; usualMs?: number }
  /** A further client of a running server got no session. */
  | { kind: "no-session"; session: number; reason: string }
  | UsageEvent
  /** The last event: with it, the stored events are the whole history. */
  | ({ kind: "end"; made: Call[] } & Pick<History, "dir" | "began" | "ended">);

export type Event = TrialEvent & { seq: number; at: number };
export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

/** One sending of a call. */
export interface Attempt {
  session: number;
  id: RequestId;
  seq: number;
  cancelled?: boolean;
  /** `result` or `error` as received, even if that was after we stopped waiting. */
  reply?: { seq: number; result?: JsonObject; error?: JsonObject };
}

/** One logical call. A retry is another attempt of the same call. */
export interface Call {
  /** `alongside`: either of two unlike calls, which are held against their serial orders and not against a model. */
  role: "setup" | "call" | "alongside";
  /** Of such a pair: which of the scenario's `alongside` it is for. */
  alongside?: number;
  /** From 1 for calls, from 0 for setup. */
  n: number;
  token: string;
  /** What `{{token}}` became: the token, or more where a fault made it awkward. */
  text: string;
  tool: string;
  arguments: JsonObject;
  /** Its arguments were changed before it was sent: to break the tool's schema, to be huge, or to see what follows them. */
  mutation?: { kind: "invalid" | "oversized" | "padded" | "varied"; detail: string };
  /** Made after a loss on real data, to see whether the observer still shows new writes at all. */
  probeCall?: boolean;
  /** Made after a fault on scratch data, to see that the target still takes a new call. */
  fresh?: boolean;
  /** The scenario's expectations, filled in for this call. */
  expected: { reply?: string; state?: string; lacks?: string; error?: string };
  attempts: Attempt[];
}

/** Everything seen in one trial, already redacted. Checks read this and nothing else of it. */
export interface History {
  label: TrialLabel;
  scenario?: Scenario;
  dir: string;
  /** In milliseconds since 1970. */
  began: number;
  events: Event[];
  calls: Call[];
  /** From the first session. */
  serverInfo?: ServerInfo;
  /** In the one-call control: the names of the target's processes. */
  processes?: string[];
  /** Why the trial ended early. */
  ended?: { verdict: "inconclusive" | "skipped"; reason: string };
}

/** Checks ask for one kind of event while they walk another, and a history can hold tens of thousands. */
const indexes = new WeakMap<History, { length: number; byKind: Map<string, Event[]> }>();

export function eventsOf<Kind extends Event["kind"]>(history: History, kind: Kind): readonly EventOf<Kind>[] {
  const index = indexes.get(history) ?? { length: 0, byKind: new Map<string, Event[]>() };
  indexes.set(history, index);
  for (const event of history.events.slice(index.length)) {
    const same = index.byKind.get(event.kind) ?? [];
    index.byKind.set(event.kind, same);
    same.push(event);
  }
  index.length = history.events.length;
  return (index.byKind.get(kind) ?? []) as EventOf<Kind>[];
}

/** The text files that the trial's `{{dir}}` began with, by their paths in it: the template's, then the scenario's. */
export function seededFiles(history: History): Record<string, string> {
  const own = Object.entries(history.scenario?.files ?? {});
  return {
    ...eventsOf(history, "template")[0]?.files,
    ...Object.fromEntries(own.map(([name, text]) => [name.replace(/^(\{\{dir\}\}|\.)\//, ""), text])),
  };
}

export function callsOf(history: History): Call[] {
  return history.calls.filter((call) => call.role === "call");
}

export function setupOf(history: History): Call[] {
  return history.calls.filter((call) => call.role === "setup");
}

/** The milliseconds from one event to another, by their numbers. Absent where either is. */
export function msBetween(history: History, from: number | undefined, to: number | undefined): number | undefined {
  const [first, last] = [from, to].map((seq) => history.events[(seq ?? 0) - 1]?.at);
  return first === undefined || last === undefined ? undefined : last - first;
}

export function observation(history: History, label: string): EventOf<"state"> | undefined {
  return eventsOf(history, "state").findLast((state) => state.label === label);
}

/** The files that had changed by the latest look at `{{dir}}` with this label. Absent where there was none. */
export function filesAt(history: History | undefined, label: string): FileChange[] | undefined {
  return history && eventsOf(history, "files").findLast((files) => files.label === label)?.changed;
}

export function actionsOf(history: History, ...actions: Action[]): EventOf<"action">[] {
  return eventsOf(history, "action").filter(({ action }) => actions.includes(action));
}

/** Of the reasons why a start failed, only an exit or an error counts. A port that the system has not yet freed does not. */
export function isTheTargetsDoing(reason: string): boolean {
  return /^it (exited|was ended|answered)/.test(reason) && !isPortTaken(reason);
}

export function isPortTaken(reason: string): boolean {
  return /EADDRINUSE|Errno (98|48)|address already in use|^something else already listens/i.test(reason);
}

export function wasKilledInFirstStart(history: History): boolean {
  return eventsOf(history, "paused").some(({ phase }) => phase === "first-start");
}

/** Whether a call is the scenario's own, with nothing done to its arguments. */
export function isPlain({ text, token, mutation }: Call): boolean {
  return text === token && !mutation;
}

export function toolOf(history: History, name: unknown = history.scenario?.call.tool): ToolInfo | undefined {
  return history.serverInfo?.tools.find((tool) => tool.name === name);
}

export function succeeded({ reply }: Attempt): boolean {
  return reply?.result !== undefined && reply.result.isError !== true && reply.result.resultType !== "input_required";
}

export function replyText({ reply }: Attempt): string {
  if (reply?.error)
    return `${reply.error.code === undefined ? "" : `error ${reply.error.code}: `}${reply.error.message}`;
  if (reply?.result?.resultType === "input_required")
    return "it needs input from the client, which Shakedown does not give";
  return textsOf(reply?.result).join("\n");
}

export function lastReply(call: Call): string {
  const attempt = call.attempts.findLast(({ reply }) => reply);
  return attempt ? replyText(attempt) : "";
}

/** The events that show a call: each request, and each reply. */
export function framesOf(calls: readonly Call[]): number[] {
  return calls.flatMap((call) => call.attempts.flatMap(({ seq, reply }) => (reply ? [seq, reply.seq] : [seq])));
}

/** A request of ours with every response that bears its id. */
export interface Exchange {
  request: EventOf<"sent">;
  method: string;
  params: JsonObject;
  responses: EventOf<"received">[];
}

export function exchangesOf(history: History): Exchange[] {
  const byId = new Map<string, Exchange>();
  for (const event of history.events) {
    if (event.kind !== "sent" && event.kind !== "received") continue;
    const { id, method, params } = event.message;
    const key = `${event.session}:${JSON.stringify(id)}`;
    if (event.kind === "received" && isResponse(event.message)) byId.get(key)?.responses.push(event);
    if (event.kind === "sent" && typeof method === "string" && id !== undefined) {
      byId.set(key, { request: event, method, params: objectOf(params), responses: [] });
    }
  }
  return [...byId.values()];
}

export function resultOf({ responses }: Exchange): JsonObject | undefined {
  const result = responses[0]?.message.result;
  return isObject(result) ? result : undefined;
}
