import { count } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import type { History } from "../model/history.js";
import { type Counted, leakOf, type Sample, stepOf } from "../oracle/leaks.js";
import { defineCheck } from "./check.js";

const WORDING = {
  children: { what: "Child processes", fix: "End each child, and wait for it, on every path" },
  descriptors: { what: "Open descriptors", fix: "Close each file, socket, watcher and connection, on every path" },
};

export const resourceLeak = defineCheck({
  name: "resource-leak",
  summary:
    "Under `soak`, child processes or open descriptors grow in each quarter of the calls or sessions, do not level off, and " +
    "are still held after a rest. A warning, with the figures.",
  shownBy: ["soak"],
  find({ history }) {
    // Each child has descriptors, so those would only say it again.
    const found = leakIn(history, "children") ?? leakIn(history, "descriptors");
    return found ? [found] : [];
  },
});

/** A sample's place in its trial, in words. */
export function stepText(sample: Sample): string {
  return `after ${count(stepOf(sample), sample.sessions === undefined ? "call" : "session")}`;
}

function leakIn(history: History, kind: Counted): Violation | undefined {
  const marks = leakOf(history, kind);
  const last = marks?.at(-1);
  if (!marks || !last) return undefined;
  const { what, fix } = WORDING[kind];
  const bySession = last.sessions !== undefined;
  const each = !bySession ? "call" : last.calls > 0 ? "session that makes a call and ends" : "session that ends";
  return {
    level: "warning",
    cause: kind,
    summary: `${what} are left behind by each ${each}.`,
    expected: "Their number levels off.",
    observed: `${what}: ${marks.map((one) => `${one[kind]} ${stepText(one)}`).join(", ")}${last.after === "rest" ? " and a rest" : ""}.`,
    basis: "Practice: a server that runs for days reaches the system's limit, and then every call fails.",
    fix: `${fix}${bySession ? ", and when its session ends" : ""}. If the tool is meant to keep one each time, or a pool is larger than this, accept the finding.`,
    events: marks.map(({ seq }) => seq),
  };
}
