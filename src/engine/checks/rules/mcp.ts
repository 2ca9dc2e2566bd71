import { arrayOf, isObject, objectOf } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { eventsOf, resultOf } from "../../model/history.js";
import { isResponse, LATEST_LEGACY } from "../../model/mcp.js";
import { type Frames, messageWhere, resultWhere, shown } from "./frames.js";
import type { Observed, Rule } from "./rule.js";

const NEEDS_CAPABILITY: Record<string, string> = {
  "roots/list": "roots",
  "sampling/createMessage": "sampling",
  "elicitation/create": "elicitation",
};

const BLOCK_FIELDS: Record<string, string[]> = {
  text: ["text"],
  image: ["data", "mimeType"],
  audio: ["data", "mimeType"],
  resource_link: ["uri"],
};

function isBlock(block: unknown): boolean {
  const { type, resource } = objectOf(block);
  return type === "resource"
    ? isObject(resource)
    : (BLOCK_FIELDS[String(type)]?.every((field) => typeof objectOf(block)[field] === "string") ?? false);
}

function badProgress({ received, exchanges, history }: Frames): Observed | undefined {
  const last = new Map<unknown, number>();
  const overHttp = eventsOf(history, "http").length > 0;
  for (const event of received.filter(({ message }) => message.method === "notifications/progress")) {
    const { progressToken, progress } = objectOf(event.message.params);
    const asked = exchanges.find(
      ({ request, params }) =>
        request.session === event.session && objectOf(params._meta).progressToken === progressToken,
    );
    if (!asked || progressToken === undefined) return shown(event, "No request has the token of");
    // Over HTTP, progress and the reply may come on different streams, in either order.
    if (!overHttp && (asked.responses[0]?.seq ?? event.seq) < event.seq)
      return shown(event, "After the reply, it sent", [asked.request.seq]);
    if (typeof progress !== "number" || progress <= (last.get(asked) ?? Number.NEGATIVE_INFINITY))
      return shown(event, "Progress did not increase in");
    last.set(asked, progress);
  }
  return undefined;
}

/** MCP's own rules, where they are not for the modern era alone. */
export const MCP_RULES: readonly Rule<Frames>[] = [
  {
    id: "initialize-result",
    level: "error",
    says: "The result of initialize has capabilities, and a serverInfo with a name and a version.",
    page: "basic/lifecycle",
    until: LATEST_LEGACY,
    broken: (frames) =>
      resultWhere(frames, "initialize", ({ capabilities, serverInfo }) => {
        const { name, version } = objectOf(serverInfo);
        return !isObject(capabilities) || typeof name !== "string" || typeof version !== "string";
      }),
  },
  {
    id: "early-request",
    level: "warning",
    says: "A server sends no request but ping before it is told that the client is initialized.",
    page: "basic/lifecycle",
    until: LATEST_LEGACY,
    broken({ received, history }) {
      const told = eventsOf(history, "sent").filter(({ message }) => message.method === "notifications/initialized");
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
    broken({ exchanges, history }) {
      const ping = exchanges.find((exchange) => exchange.method === "ping" && !resultOf(exchange));
      if (!ping || history.ended) return undefined;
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
    says: "The result of tools/list has an array of tools, each with a name.",
    page: "server/tools",
    broken: (frames) =>
      resultWhere(
        frames,
        "tools/list",
        ({ tools }) =>
          "tools" in frames.capabilities &&
          (!Array.isArray(tools) || tools.some((tool) => typeof objectOf(tool).name !== "string")),
      ),
  },
  {
    id: "endless-list",
    level: "error",
    says: "Following nextCursor leads to the end of a list.",
    page: "server/utilities/pagination",
    broken({ history, exchanges }) {
      const problem = history.serverInfo?.listProblem;
      const pages = exchanges.filter(({ method }) => method === "tools/list").slice(-2);
      return problem?.includes("never end")
        ? { observed: `The tool list: ${quote(problem)}`, events: pages.map(({ request }) => request.seq) }
        : undefined;
    },
  },
  {
    id: "tool-result",
    level: "error",
    says: "A tool's result has content: an array of text, image, audio or resource blocks.",
    page: "server/tools",
    broken: (frames) =>
      resultWhere(frames, "tools/call", ({ content, structuredContent, resultType }) => {
        // The official clients read a result with only structured content as having an empty array.
        if ((resultType ?? "complete") !== "complete" || (content === undefined && structuredContent !== undefined))
          return false;
        return !Array.isArray(content) || !content.every(isBlock);
      }),
  },
  {
    id: "structured-as-text",
    level: "warning",
    says: "A tool that returns structured content also returns text, because some hosts show only that.",
    page: "server/tools",
    from: "2025-06-18",
    broken: (frames) =>
      resultWhere(
        frames,
        "tools/call",
        ({ content, structuredContent }) => isObject(structuredContent) && arrayOf(content).length === 0,
      ),
  },
];
