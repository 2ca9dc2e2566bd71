import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { type EventOf, eventsOf, exchangesOf } from "../model/history.js";
import { defineCheck } from "./check.js";
import { excused, wasReady } from "./endings.js";

/** A line of its own with nothing to see on it. Unseen characters before a message come with a `problem`. */
const isBlank = ({ text, problem }: EventOf<"noise">): boolean => text.trim() === "" && problem === undefined;

export const stdoutNoise = defineCheck({
  name: "stdout-noise",
  summary:
    "Something on stdout is not an MCP message, a byte-order mark included. A warning for blank lines, and once the client has left.",
  find({ history }) {
    if (eventsOf(history, "start").some(({ url }) => url)) return [];
    const calls = exchangesOf(history).filter(({ method }) => method === "tools/call");
    const afterCall = ({ session, seq }: EventOf<"noise">): boolean =>
      calls.some(({ request }) => request.session === session && request.seq < seq);
    const atWork = ({ session, seq }: EventOf<"noise">): boolean =>
      calls.some(
        ({ request, responses: [reply] }) =>
          request.session === session && request.seq < seq && (reply?.seq ?? seq + 1) > seq,
      );
    const wording = ({ text }: EventOf<"noise">): string => text.replace(/\d+/g, "");
    // What a program prints as it fails to start is that failure, not noise.
    const noise = eventsOf(history, "noise").filter(({ session }) => wasReady(history, session));
    const anyTime = new Set(noise.filter((event) => !afterCall(event) && !excused(history, event)).map(wording));
    const violations = new Map<string, Violation>();
    // Blank lines among others come from the same place.
    const worded = noise.filter((event) => !isBlank(event));
    for (const event of worded.length > 0 ? worded : noise) {
      const when = anyTime.has(wording(event))
        ? "any-time"
        : excused(history, event) && !atWork(event)
          ? "on-exit"
          : "in-call";
      const cause = isBlank(event) ? "blank" : when;
      const harmless = cause === "blank" || cause === "on-exit";
      if (violations.has(cause)) continue;
      violations.set(cause, {
        level: harmless ? "warning" : "error",
        cause,
        scope: "target",
        summary: "The target writes something other than MCP messages to stdout.",
        expected: "Each line on stdout is one JSON-RPC message in UTF-8.",
        observed: `This line ${event.problem ?? "is not"}: ${quote(event.text)}`,
        basis: "Specification (transports): the server must write nothing to stdout that is not a valid MCP message.",
        fix: event.text.startsWith("\uFEFF")
          ? "Write UTF-8 with no byte-order mark: new UTF8Encoding(false) in .NET, utf-8 and not utf-8-sig in Python."
          : "Send logs to stderr: console.error, or print(..., file=sys.stderr). Check dependencies and child processes too.",
        events: [event.seq],
      });
    }
    return [...violations.values()];
  },
});
