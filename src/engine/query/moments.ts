// One stored event, in a line.
import type { EventRow } from "../../../store/events.js";
import { arrayOf, type JsonObject, objectOf, parseJson, stringifyJson } from "../base/json.js";
import { clip } from "../base/quote.js";
import type { Stamp } from "../model/event.js";
import { type ApiExchange, FAILURES } from "../model/upstream.js";

export interface Moment {
  at: number;
  /** To the target, from it, or neither. */
  way: "to" | "from" | "note";
  session?: number;
  title: string;
  body: string;
  /** The fault acted here. */
  fault: boolean;
  /** The finding rests on it. */
  proof: boolean;
}

/** With its number in its trial or recording. */
export type Frame = Moment & { seq: number };

/** It may be from another release or another machine, or kept only as a hash, so no field is sure to be there. */
export type StoredEvent = JsonObject & Stamp & { kind: string };

export function parseEvent({ seq, at, kind, body }: EventRow): StoredEvent {
  return { ...objectOf(parseJson(body)), seq, at, kind };
}

const LONGEST_BODY = 600;
const WAYS: Record<string, Moment["way"]> = {
  sent: "to",
  garbage: "to",
  received: "from",
  noise: "from",
  stderr: "from",
  stdout: "from",
  http: "from",
};

function describe(kind: string, event: JsonObject): [title: string, body: unknown] {
  const { kind: _kind, session: _session, seq: _seq, at: _at, message, ...rest } = event;
  if (event.sha256) return [kind, event.start ?? `${event.size} characters, kept as the hash ${event.sha256}`];
  if (kind === "sent" || kind === "received") {
    const { id, method, params, result, error } = objectOf(message);
    const what = method ?? (error ? "error" : "reply");
    const title = [what, id !== undefined && `#${stringifyJson(id)}`, event.dropped && "(dropped)"];
    return [title.filter(Boolean).join(" "), params ?? result ?? error];
  }
  if (kind === "state")
    return [
      `state ${event.label}`,
      arrayOf(event.parts)
        .map((part) => objectOf(part).text)
        .join(" ")
        .replace(/\s+/g, " "),
    ];
  if (kind === "upstream") {
    const { method, url, status, failure, body, answer } = event as Partial<ApiExchange>;
    const outcome = failure ? `The API ${FAILURES[failure]?.told ?? failure}.` : status;
    return [
      `API: ${method} ${url}`,
      [clip(body ?? "", LONGEST_BODY / 2), "→", outcome, answer].filter(Boolean).join(" "),
    ];
  }
  if (kind === "upstream-note") return [`API: ${event.what}`, event.detail];
  if (event.reused) return ["start, in an earlier trial", event.command];
  if (kind === "paused") return [kind, event.where];
  if (kind === "fired") return ["fault", event.detail];
  if (kind === "action") return [String(event.action), event.detail];
  return [kind, event.text ?? event.command ?? event.url ?? { message, ...rest }];
}

/** `faulted`: its trial has a fault. */
export function momentOf(event: StoredEvent, proof: boolean, faulted: boolean): Moment {
  const { at, kind } = event;
  const [title, shown = ""] = describe(kind, event);
  // Every trial ends with the client leaving. Where that is the fault, a `fired` event says so.
  const acted =
    ["fired", "garbage"].includes(kind) ||
    (kind === "action" && event.action !== "leave") ||
    !!event.dropped ||
    !!event.failure ||
    event.what === "refusing";
  return {
    at,
    way: WAYS[kind] ?? "note",
    session: typeof event.session === "number" ? event.session : undefined,
    title: clip(title, 80),
    body: clip(typeof shown === "string" ? shown.trimEnd() : stringifyJson(shown), LONGEST_BODY),
    fault: faulted && acted,
    proof,
  };
}

/** With all that is stored of the event as its body: a state as its parts' texts, and any other as JSON. */
export function wholeFrame(row: EventRow): Frame {
  const event = parseEvent(row);
  const { kind, seq, at: _at, session: _session, message, ...rest } = event;
  const parts = kind === "state" ? arrayOf(event.parts).map(objectOf) : [];
  const isText = typeof rest.text === "string" && Object.keys(rest).length === 1;
  const body = isText
    ? String(rest.text)
    : parts.length > 0
      ? parts.map(({ name, text }) => `${name}:\n${text}`).join("\n\n")
      : [message, Object.keys(rest).length > 0 ? rest : undefined]
          .flatMap((value) => stringifyJson(value, null, 2) ?? [])
          .join("\n");
  return { ...momentOf(event, false, false), seq, body };
}
