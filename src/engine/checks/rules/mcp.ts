import { arrayOf, isNumeric, isObject, objectOf } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { eventsOf, resultOf } from "../../model/history.js";
import { isResponse, LATEST_LEGACY } from "../../model/mcp.js";
import { type Exact, exact } from "../../oracle/exact.js";
import { INITIALIZED } from "../../protocol/messages.js";
import { toolExchanges } from "../../protocol/tasks.js";
import { ToolPages } from "../../protocol/tool-pages.js";
import { type Frames, malformedWhere, messageWhere, resultWhere, shown } from "./frames.js";
import { isCaching } from "./malformed.js";
import type { Observed, Rule } from "./rule.js";

const NEEDS_CAPABILITY: Record<string, string> = {
  "roots/list": "roots",
  "sampling/createMessage": "sampling",
  "elicitation/create": "elicitation",
};

const DISPUTED = "where only one of the revision and the official clients objects, over a formality";

/** The results that a rule of their own covers. */
const OWN_RULES = ["initialize", "ping", "tools/list", "tools/call"];

const resultShape = (frames: Frames, method: string): Observed | undefined =>
  malformedWhere(frames, (one) => one.part === "result" && one.method === method && !isCaching(one));

function endlessList({ exchanges }: Frames): Observed | undefined {
  const pages = new ToolPages();
  for (const exchange of exchanges.filter(({ method }) => method === "tools/list")) {
    const { cursor } = pages;
    const result = resultOf(exchange);
    if (exchange.params.cursor !== cursor) return undefined;
    if (result) pages.add(result);
    else if (exchange.responses.length > 0 || exchange !== exchanges.at(-1)) pages.refuse();
    if (!result && !pages.end) return undefined;
    if (!pages.end) continue;
    const events = [exchange.request.seq, ...exchange.responses.map(({ seq }) => seq)];
    const lead = `The cursor ${quote(cursor ?? "", 60)}`;
    if (pages.end === "loops")
      return { observed: `${lead} leads back to an earlier page, and so on for ever.`, events };
    const observed = `${lead} ${result ? "only repeats a page" : "is then refused"}, so the list was taken to end there.`;
    return pages.end === "repeats" ? { level: "warning", observed, events } : undefined;
  }
  return undefined;
}

function badProgress({ received, exchanges, history }: Frames): Observed | undefined {
  const last = new Map<unknown, Exact>();
  const overHttp = eventsOf(history, "http").length > 0;
  // A task's token lasts until its outcome.
  const calls = toolExchanges(exchanges);
  for (const event of received.filter(({ message }) => message.method === "notifications/progress")) {
    const { progressToken, progress } = objectOf(event.message.params);
    const asked = calls.find(
      ({ request, params }) =>
        request.session === event.session && objectOf(params._meta).progressToken === progressToken,
    );
    if (!asked || progressToken === undefined) return shown(event, "No request has the token of");
    // Over HTTP, progress and the reply may come on different streams, in either order.
    if (!overHttp && (asked.responses[0]?.seq ?? event.seq) < event.seq)
      return shown(event, "After the reply, it sent", [asked.request.seq]);
    if (!isNumeric(progress) || exact(progress) <= (last.get(asked) ?? Number.NEGATIVE_INFINITY))
      return shown(event, "Progress did not increase in");
    last.set(asked, exact(progress));
  }
  return undefined;
}

/** MCP's own rules, where they are not for the modern era alone. */
export const MCP_RULES: readonly Rule<Frames>[] = [
  {
    id: "initialize-result",
    level: "error",
    says: "The result of initialize fits the schema: capabilities that are objects, and a serverInfo with a name and a version.",
    milder: DISPUTED,
    page: "basic/lifecycle",
    until: LATEST_LEGACY,
    broken: (frames) => resultShape(frames, "initialize"),
  },
  {
    id: "early-request",
    level: "warning",
    says: "A server sends no request but ping before it is told that the client is initialized.",
    page: "basic/lifecycle",
    until: LATEST_LEGACY,
    broken({ received, history }) {
      const told = eventsOf(history, "sent").filter(({ message }) => message.method === INITIALIZED);
      const isEarly = ({ session, seq }: { session: number; seq: number }): boolean =>
        !told.some((one) => one.session === session && one.seq < seq);
      return shown(
        received.find(
          (one) => !isResponse(one.message) && "id" in one.message && one.message.method !== "ping" && isEarly(one),
        ),
      );
    },
  },
  {
    // A MUST only from 2025-11-25 on, and clients answer it with an error and carry on.
    id: "undeclared-capability",
    level: "warning",
    says: "A server asks only for what the client has declared.",
    page: "basic/lifecycle",
    until: LATEST_LEGACY,
    broken(frames) {
      const declared = objectOf(frames.exchanges.find(({ method }) => method === "initialize")?.params.capabilities);
      return messageWhere(
        frames,
        ({ method }) => String(method) in NEEDS_CAPABILITY && !((NEEDS_CAPABILITY[String(method)] ?? "") in declared),
      );
    },
  },
  {
    id: "ping",
    level: "error",
    says: "A ping is answered promptly with an empty result.",
    page: "basic/utilities/ping",
    until: LATEST_LEGACY,
    broken(frames) {
      const { exchanges, history } = frames;
      const ping = exchanges.find((exchange) => exchange.method === "ping" && !resultOf(exchange));
      if (!ping || history.ended) return resultShape(frames, "ping");
      return (
        shown(ping.responses[0], "It answered", [ping.request.seq]) ?? {
          observed: "It answered a later request, but not the ping.",
          events: [ping.request.seq],
        }
      );
    },
  },
  {
    id: "progress",
    level: "error",
    says: "Progress names the token of a request that is still open, and increases.",
    page: "basic/utilities/progress",
    broken: badProgress,
  },
  {
    id: "tools-capability",
    level: "error",
    says: "A server with tools declares the tools capability.",
    page: "server/tools",
    broken: (frames) =>
      "tools" in frames.capabilities
        ? undefined
        : resultWhere(frames, "tools/list", ({ tools }) => arrayOf(tools).length > 0),
  },
  {
    id: "tool-list",
    level: "error",
    says: "The result of tools/list fits the schema: an array of tools, each with a name, and no null for what is absent.",
    milder: DISPUTED,
    page: "server/tools",
    broken: (frames) => ("tools" in frames.capabilities ? resultShape(frames, "tools/list") : undefined),
  },
  {
    id: "endless-list",
    level: "error",
    says: "The last page of a list has no nextCursor, not even an empty one.",
    milder: "where the last cursor only repeats a page",
    practice: "a client asks for pages until none has a cursor. Some stop at a page that repeats, and others never do.",
    broken: endlessList,
  },
  {
    id: "tool-result",
    level: "error",
    says: "A tool's result fits the schema: an array of whole content blocks, and no null for what is absent.",
    milder: DISPUTED,
    page: "server/tools",
    broken: (frames) =>
      // The legacy clients would read it as empty, which is no answer at all.
      resultWhere(
        { ...frames, exchanges: toolExchanges(frames.exchanges) },
        "tools/call",
        ({ content, structuredContent, resultType = "complete" }) =>
          resultType === "complete" && content === undefined && structuredContent === undefined,
      ) ?? resultShape(frames, "tools/call"),
  },
  {
    id: "result-shape",
    level: "error",
    says: "Any other result fits the schema.",
    milder: DISPUTED,
    page: "schema",
    broken: (frames) =>
      malformedWhere(frames, (one) => one.part === "result" && !OWN_RULES.includes(one.method) && !isCaching(one)),
  },
  {
    id: "params-shape",
    level: "error",
    says: "The params of a server's notification or request fit the schema.",
    milder: DISPUTED,
    page: "schema",
    broken: (frames) => malformedWhere(frames, ({ part }) => part === "params"),
  },
  {
    id: "structured-as-text",
    level: "warning",
    says: "A tool that returns structured content also returns text, because some hosts show only that.",
    page: "server/tools",
    from: "2025-06-18",
    broken: (frames) =>
      resultWhere(
        { ...frames, exchanges: toolExchanges(frames.exchanges) },
        "tools/call",
        ({ content, structuredContent }) => isObject(structuredContent) && arrayOf(content).length === 0,
      ),
  },
];
