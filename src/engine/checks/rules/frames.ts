import { type JsonObject, stringifyJson } from "../../base/json.js";
import { clip, named, quote, visible } from "../../base/quote.js";
import { type EventOf, type Exchange, eventsOf, exchangesOf, type History, resultOf } from "../../model/history.js";
import { wasReady } from "../endings.js";
import { isPractice, type Malformed, malformedIn } from "./malformed.js";
import { type Observed, revisionOf } from "./rule.js";

/** A history's messages, as the rules about messages look at them. */
export interface Frames {
  history: History;
  /** From sessions that got past their handshake, less replies to garbage, which nothing specifies. */
  received: EventOf<"received">[];
  exchanges: Exchange[];
  /** The target's declared capabilities. */
  capabilities: JsonObject;
  /** What does not fit the revision's schema. */
  malformed: Malformed[];
}

export function framesIn(history: History): Frames {
  const garbage = eventsOf(history, "garbage")[0]?.seq ?? Number.POSITIVE_INFINITY;
  const exchanges = exchangesOf(history).filter(({ request }) => wasReady(history, request.session));
  const replies = new Set(exchanges.flatMap(({ responses }) => responses));
  const received = eventsOf(history, "received").filter(
    (event) =>
      wasReady(history, event.session) && (event.seq < garbage || replies.has(event) || "method" in event.message),
  );
  const capabilities = history.serverInfo?.capabilities ?? {};
  return {
    history,
    received,
    exchanges,
    capabilities,
    malformed: malformedIn(revisionOf(history), exchanges, received),
  };
}

export function shown(
  event: EventOf<"received"> | undefined,
  lead: string = "It sent",
  also: number[] = [],
): Observed | undefined {
  return event && { observed: `${lead} ${quote(stringifyJson(event.message))}`, events: [...also, event.seq] };
}

/** The gravest of the schema's complaints that `isMeant` picks. */
export function malformedWhere(
  { malformed, history }: Frames,
  isMeant: (one: Malformed) => boolean,
): Observed | undefined {
  const meant = malformed.filter(isMeant);
  const gravest = meant.find(({ level }) => level === "error") ?? meant[0];
  if (!gravest) return undefined;
  const { level, part, method, path, message, value, events } = gravest;
  const place = named(
    [part, ...path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))].join(""),
  );
  const seen = value === undefined ? "is missing" : `is ${visible(clip(stringifyJson(value), 120))}`;
  const where = part === "result" ? `In the reply to ${method}` : `In its ${named(method)}`;
  const found = { level, observed: `${where}, ${place} ${seen}: ${visible(clip(message, 200))}.`, events };
  const revision = revisionOf(history);
  const basis = `Practice: ${revision} does not rule this out, but the official clients refuse the whole message.`;
  return isPractice(revision, gravest) ? { ...found, basis } : found;
}

/** The first message that `isBad` picks. */
export function messageWhere({ received }: Frames, isBad: (message: JsonObject) => boolean): Observed | undefined {
  return shown(received.find(({ message }) => isBad(message)));
}

/** The first result that `isBad` picks, among the replies to `method` or to any. */
export function resultWhere(
  { exchanges }: Frames,
  method: string | undefined,
  isBad: (result: JsonObject, exchange: Exchange) => boolean,
): Observed | undefined {
  const bad = exchanges.find((exchange) => {
    const result = resultOf(exchange);
    return (method === undefined || exchange.method === method) && result !== undefined && isBad(result, exchange);
  });
  return bad && shown(bad.responses[0], `It answered ${bad.method} with`, [bad.request.seq]);
}
