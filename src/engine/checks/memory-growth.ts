import { callsOf, eventsOf } from "../model/history.js";
import { leakOf, MIB, mayBeGarbage, memoryGrowthIn } from "../oracle/leaks.js";
import { defineCheck } from "./check.js";
import { stepText } from "./resource-leak.js";

export const memoryGrowth = defineCheck({
  name: "memory-growth",
  summary:
    "Under `soak`, resident memory grows in each quarter of the calls or sessions, and by more than 64 MiB after the first. A warning, with the figures.",
  shownBy: ["soak"],
  find({ history }) {
    const marks = memoryGrowthIn(history);
    const [first, , , last] = marks ?? [];
    // The memory of leaked children is theirs, and is reported as that.
    if (!marks || !first || !last || leakOf(history, "children")) return [];
    const padding = callsOf(history).findLast(({ mutation }) => mutation?.kind === "padded")?.mutation?.detail;
    const restarted = eventsOf(history, "memory").find(({ after }) => after === "restart");
    // Padding makes a store large, and a server may rightly hold its store in memory. It then does so after a restart too.
    const isData = restarted !== undefined && restarted.bytes >= first.bytes;
    if (padding && (history.ended || isData)) return [];
    const figures = marks.map((mark) => `${Math.round(mark.bytes / MIB)} MiB ${stepText(mark)}`).join(", ");
    const each = last.sessions === undefined ? "call" : "session";
    const doubt = mayBeGarbage(history)
      ? " Garbage that is not yet collected looks the same: with a lower heap limit, as by --max-old-space-size, only a leak goes on growing."
      : "";
    return [
      {
        level: "warning",
        cause: "soak",
        summary: `Memory grows with every ${each}.`,
        expected: "Memory levels off.",
        observed: `Resident memory: ${figures}.${padding ? ` In each call, ${padding}.` : ""}`,
        basis: "Practice: a server lives as long as its editor does.",
        fix: `Look for a cache, a list of requests or a listener that is added to on each ${each} and never trimmed.${doubt}`,
        events: marks.map(({ seq }) => seq),
      },
    ];
  },
});
