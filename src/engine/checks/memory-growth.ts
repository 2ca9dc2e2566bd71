import { eventsOf } from "../model/history.js";
import { defineCheck } from "./check.js";

const MIB = 1024 * 1024;
/** A garbage-collected heap grows by some tens of megabytes before it levels off. */
const GROWTH_BYTES = 64 * MIB;

export const memoryGrowth = defineCheck({
  name: "memory-growth",
  summary:
    "Under `soak`, resident memory grows in each quarter of the calls, and by more than 64 MiB after the first. A warning, with the figures.",
  shownBy: ["soak"],
  find({ history }) {
    const samples = eventsOf(history, "memory");
    const marks = [1, 2, 3, 4].flatMap((quarter) => samples[Math.floor((samples.length * quarter) / 4) - 1] ?? []);
    const [first, , , last] = marks;
    const steady = marks.slice(1).every((mark, index) => mark.bytes - (marks[index]?.bytes ?? 0) > GROWTH_BYTES / 8);
    if (!first || !last || !steady || last.bytes - first.bytes < GROWTH_BYTES) return [];
    return [
      {
        level: "warning",
        cause: "soak",
        summary: "Memory grows with every call.",
        expected: "Memory levels off.",
        observed: `Resident memory: ${marks.map(({ bytes, calls }) => `${Math.round(bytes / MIB)} MiB after ${calls} calls`).join(", ")}.`,
        basis: "Practice: a server lives as long as its editor does.",
        fix: "Look for a cache, a list of requests or a listener that is added to on each call and never trimmed.",
        events: marks.map(({ seq }) => seq),
      },
    ];
  },
});
