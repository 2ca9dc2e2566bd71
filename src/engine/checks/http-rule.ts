import { quote } from "../base/quote.js";
import { type EventOf, eventsOf, type History } from "../model/history.js";
import { LATEST_LEGACY, MODERN } from "../model/mcp.js";
import { defineCheck } from "./check.js";
import { wasReady } from "./endings.js";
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
    const body = bad?.text ? ` and the body ${quote(bad.text)}` : "";
    return (
      bad && {
        observed: `It answered ${bad.status}${bad.contentType ? ` with ${quote(bad.contentType, 60)}` : ""}${body}.`,
        events: [bad.seq],
      }
    );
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
  summary: "A broken rule of the HTTP transport.",
  shownBy: ["session-expiry", "bad-headers"],
  find: ({ history }) =>
    violationsOf(
      HTTP_RULES,
      history,
      history,
      "Follow the rule where the HTTP handler routes the request to its transport.",
    ),
});
