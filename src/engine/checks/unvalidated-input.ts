import { named, quote } from "../base/quote.js";
import { callsOf, framesOf, lastReply, observation } from "../model/history.js";
import { API_SOURCE } from "../model/upstream.js";
import { defineCheck } from "./check.js";

export const unvalidatedInput = defineCheck({
  name: "unvalidated-input",
  summary: "Invalid arguments were accepted. An error where they changed its own state; else a warning.",
  shownBy: ["bad-arguments"],
  find({ history, baseline }) {
    const call = callsOf(history).find(
      (one) => one.mutation?.kind === "invalid" && baseline.replies.outcomeOf(one, history.dir) === "acknowledged",
    );
    if (!call) return [];
    const state = observation(history, "after");
    const measure = state && baseline.samples?.reader.measure(history, state);
    const parts = [
      ...baseline.tokens,
      ...baseline.amounts.flatMap(({ feature, role, appendOnly }) =>
        role === "unclear" ? [] : { source: feature.place.source, appendOnly },
      ),
    ];
    const data = new Set(
      (parts.some(({ appendOnly }) => !appendOnly) ? parts.filter(({ appendOnly }) => !appendOnly) : parts).map(
        ({ source }) => source,
      ),
    );
    // A number that moves with any request says nothing of what was stored.
    const unclear = new Set([...baseline.ignored.map(({ part }) => part)]);
    const idle = new Set([...(baseline.samples?.idle?.amounts.keys() ?? [])].map(({ place }) => place));
    // The stand-in takes anything, where the real API may refuse it.
    data.delete(API_SOURCE);
    const stored = [...(measure?.amounts.keys() ?? [])].some(
      ({ place }) => data.has(place.source) && !unclear.has(place.name) && !idle.has(place),
    );
    return [
      {
        level: stored ? "error" : "warning",
        cause: "bad-arguments",
        summary: `${named(call.tool)} accepts arguments that its own schema rules out.`,
        expected: `A call in which ${call.mutation?.detail} is refused.`,
        observed: `It was answered with ${quote(lastReply(call))}${stored ? ", and the state changed" : ""}.`,
        basis:
          "Specification (server/tools, security): servers must validate all tool inputs. Models do send such calls.",
        fix: "Check the arguments against the inputSchema before the handler runs.",
        events: framesOf([call]),
      },
    ];
  },
});
