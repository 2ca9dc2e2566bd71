import { isObject } from "../base/json.js";
import { quote } from "../base/quote.js";
import { BUSY_STATUSES } from "../model/event.js";
import { type EventOf, eventsOf, type History } from "../model/history.js";
import { LATEST_LEGACY, MODERN } from "../model/mcp.js";
import { INITIALIZED, parseMessages, UNKNOWN_METHOD } from "../protocol/messages.js";
import { defineCheck } from "./check.js";
import { deaths, excused, wasReady } from "./endings.js";
import { type Observed, type Rule, revisionOf, violationsOf } from "./rules/rule.js";

type Exchange = EventOf<"http">;

const isOk = ({ status }: Exchange): boolean => status >= 200 && status < 300;

/** A refusal with another status than the one that is due still refuses. A success or a server's failure does not. */
function refusedWith(due: number, purpose: string, among: (exchange: Exchange) => boolean): Rule<History>["broken"] {
  return (history) => {
    const harmless = where(purpose, (one) => among(one) && one.status !== due)(history);
    const grave = where(purpose, (one) => among(one) && (isOk(one) || one.status >= 500))(history);
    return grave ?? (harmless && { ...harmless, level: "warning" });
  };
}

/** A rule that is broken by the first exchange of one purpose that `isBad` picks. */
function where(purpose: string, isBad: (exchange: Exchange) => boolean): (history: History) => Observed | undefined {
  return (history) => {
    const bad = eventsOf(history, "http").find(
      (one) => one.purpose === purpose && wasReady(history, one.session) && isBad(one),
    );
    return bad && shown(bad);
  };
}

function shown({ status, contentType, text, seq }: Exchange): Observed {
  const type = contentType ? ` with ${quote(contentType, 60)}` : "";
  const body = text ? ` and the body ${quote(text)}` : "";
  return { observed: status === 0 ? "No response came." : `It answered ${status}${type}${body}.`, events: [seq] };
}

/** The posts of either transport that did not succeed. A 401 or 403 is about our credential, and shows no fault. */
function failedPosts(history: History): Exchange[] {
  return eventsOf(history, "http").filter(
    (one) => one.posted && !isOk(one) && ![401, 403].includes(one.status) && wasReady(history, one.session),
  );
}

/** Whether a body has a result in it, as JSON or as an event. */
function holdsResult({ text = "" }: Exchange): boolean {
  return [text, ...(text.match(/(?<=^data:).*/gm) ?? [])]
    .flatMap((part) => parseMessages(part) ?? [])
    .some(({ result, error }) => isObject(result) && !error);
}

/** A rule that is broken where we got a reply's stream back by an attempt that the official clients would not make. */
function resumedBy(purpose: string, observed: string): Rule<History>["broken"] {
  return (history) => {
    const found = where(purpose, ({ status }) => status === 200)(history);
    return found && { ...found, observed };
  };
}

const page = "basic/transports";

export const HTTP_RULES: readonly Rule<History>[] = [
  {
    id: "expired-session",
    level: "error",
    says: "A request in a session that the server no longer has is answered with 404, which tells the client to start a new one.",
    page,
    until: LATEST_LEGACY,
    // A server that keeps its sessions across a restart may well answer.
    broken: (history) =>
      where("terminated-session", ({ status }) => status !== 404)(history) ??
      where("restarted-session", (one) => one.status !== 404 && !isOk(one))(history),
  },
  {
    // Which origins are valid is the server's policy.
    id: "origin",
    level: "warning",
    says: "The Origin header is validated, so that a web page cannot reach the server through DNS rebinding.",
    page,
    // Until a status was prescribed, a failure was no proper refusal either.
    broken: (history) =>
      where(
        "foreign-origin",
        (one) => isOk(one) || (one.status >= 500 && revisionOf(history) < LATEST_LEGACY),
      )(history),
  },
  {
    id: "origin-status",
    level: "error",
    says: "An Origin that is not accepted is answered with 403.",
    milder: "for another 4xx",
    page,
    from: LATEST_LEGACY,
    broken: refusedWith(403, "foreign-origin", (one) => !isOk(one)),
  },
  {
    id: "unsupported-version",
    level: "error",
    says: "An unsupported MCP-Protocol-Version is answered with 400.",
    milder: "for another 4xx",
    page,
    from: "2025-06-18",
    broken: refusedWith(400, "unsupported-version", () => true),
  },
  {
    id: "missing-session",
    level: "warning",
    says: "A request without its session id is answered with 400.",
    page,
    broken: where("missing-session", ({ status }) => status !== 400),
  },
  {
    id: "mismatched-header",
    level: "error",
    says: "An Mcp-Method that contradicts the body is answered with 400.",
    page,
    from: MODERN,
    broken: where("mismatched-method", ({ status }) => status !== 400),
  },
  {
    // Clients take any 2xx, so this does no harm.
    id: "notification-status",
    level: "warning",
    says: "An accepted notification is answered with 202 and no body.",
    page,
    broken: where(
      "notification",
      (one) => isOk(one) && (one.status !== 202 || (one.text ?? "Accepted") !== "Accepted"),
    ),
  },
  {
    // A server is free to refuse another notification, and clients carry on.
    id: "initialized-refused",
    level: "error",
    says: "notifications/initialized is answered with a success status.",
    milder: "for 429 and 503",
    practice: "the official clients cannot connect until it is.",
    broken(history) {
      const bad = failedPosts(history).find(
        (one) =>
          one.posted === INITIALIZED && !excused(history, one) && (one.status !== 0 || deaths(history).length === 0),
      );
      return bad && { ...shown(bad), level: BUSY_STATUSES.includes(bad.status) ? "warning" : "error" };
    },
  },
  {
    id: "result-status",
    level: "error",
    says: "A result, even one with isError, comes with a success status.",
    practice: "with any other status the official clients throw, and never read the result.",
    broken(history) {
      const probes = [UNKNOWN_METHOD, "server/discover"];
      const bad = failedPosts(history).find(
        (one) => one.purpose !== "notification" && !probes.includes(one.posted ?? "") && holdsResult(one),
      );
      return bad && shown(bad);
    },
  },
  {
    id: "resume-id",
    level: "warning",
    says: "Each connection of a reply's stream that ends before the reply has had an event with an id.",
    practice:
      "a server may close it at any time, but the official clients then forget the last id, and lose the reply.",
    until: LATEST_LEGACY,
    broken: resumedBy("resume-old-id", "A resumed stream ended with no reply and no event id."),
  },
  {
    id: "resume-refused",
    level: "warning",
    says: "A reply's stream can be resumed at the first or the second attempt.",
    practice: "the official clients then give up, and lose the reply.",
    until: LATEST_LEGACY,
    broken: resumedBy("resume-third-try", "Two attempts were refused, and the third was taken."),
  },
  {
    id: "content-type",
    level: "error",
    says: "A request is answered with application/json or text/event-stream.",
    page,
    broken: where(
      "request",
      (one) => isOk(one) && one.contentType !== "application/json" && one.contentType !== "text/event-stream",
    ),
  },
  {
    // Clients carry on without that stream.
    id: "get",
    level: "warning",
    says: "A GET is answered with an event stream or with 405.",
    page,
    until: LATEST_LEGACY,
    // The stream is asked for in the background, so it can arrive after its session has ended.
    broken: where(
      "listen",
      ({ status, contentType }) =>
        ![400, 405, 409].includes(status) && !["text/event-stream", "application/json"].includes(contentType ?? ""),
    ),
  },
  {
    id: "session-id",
    level: "error",
    says: "A session id has only visible ASCII characters.",
    page,
    broken: where("request", ({ sessionId }) => /[^!-~]/.test((sessionId ?? "").replace(/\[redacted:.*\]/, ""))),
  },
  {
    id: "body",
    level: "error",
    says: "A response's JSON body, or the data of each of its events, is an MCP message.",
    page,
    broken(history) {
      const noise = eventsOf(history, "start").some(({ url }) => url)
        ? eventsOf(history, "noise").find(({ session }) => wasReady(history, session))
        : undefined;
      return noise && { observed: `It sent ${quote(noise.text)}`, events: [noise.seq] };
    },
  },
];

export const httpRule = defineCheck({
  name: "http-rule",
  summary: "A broken rule of the HTTP transport, or a use of it that the official clients cannot follow.",
  shownBy: ["session-expiry", "bad-headers"],
  find: ({ history }) =>
    violationsOf(
      HTTP_RULES,
      history,
      history,
      "Follow the rule where the HTTP handler routes the request to its transport.",
    ),
});
