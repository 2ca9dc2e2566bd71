// From the oracle's mismatches to violations.
import { EXTENTS, UNCLEAR, type Violation } from "../model/finding.js";
import { actionsOf, eventsOf, framesOf } from "../model/history.js";
import type { Mismatch } from "../oracle/comparison/mismatch.js";
import type { Evidence } from "./evidence.js";
import { adviceFor } from "./store-advice.js";

type Wording = Pick<Violation, "level" | "cause" | "summary" | "basis" | "fix">;

export function ignoreAdvice(parts: readonly string[]): string {
  return `"ignore": ${JSON.stringify([...new Set(parts)].slice(0, 3))}`;
}

/** One violation from mismatches of one kind. Where the evidence allows two readings, a warning that says what settles it. */
export function violationFrom(mismatches: readonly Mismatch[], wording: Wording, events: number[]): Violation[] {
  const certain = mismatches.filter(({ twoReadings }) => !twoReadings);
  const told = certain.length > 0 ? certain : mismatches;
  const [first] = told;
  if (!first) return [];
  const { expected, observed, calls } = first;
  const parts = [...new Set(told.flatMap((one) => one.parts))].sort();
  const extent = EXTENTS.findLast((one) => told.some((mismatch) => mismatch.extent === one));
  const seen = { expected, observed, parts, extent, events: [...framesOf(calls), ...events] };
  if (certain.length > 0) return [{ ...wording, ...seen }];
  return [
    {
      ...wording,
      ...seen,
      level: "warning",
      cause: `${wording.cause}${UNCLEAR}`,
      blocksPass: wording.level === "error" && mismatches.some(({ blocksPass }) => blocksPass),
      summary: `${wording.summary.slice(0, -1)}, unless that part is a log, a cache or bookkeeping.`,
      fix: `If it is one, add ${ignoreAdvice(parts)} to observe. If it is data, say so with expect.invariant, or for a number with expect.model "counter". ${wording.fix}`,
    },
  ];
}

/** The mismatches of one kind among a trial's readings, told by the first reading that is sure of one. */
export function violationsOfKind({ states, history }: Evidence, kind: Mismatch["kind"], wording: Wording): Violation[] {
  // Beside what is certain, a doubt about some other part of the same state is noise.
  const isCertain = (one: Mismatch): boolean =>
    !one.twoReadings && (one.kind === kind || one.kind === "lost" || one.kind === "damaged");
  const hasCertain = states.some(({ assessment }) => assessment.mismatches.some(isCertain));
  const found = states
    .map(({ state, assessment }) => ({
      state,
      own: assessment.mismatches.filter((one) => one.kind === kind && !(hasCertain && one.twoReadings)),
    }))
    .filter(({ own }) => own.length > 0);
  const { state } = found.find(({ own }) => own.some(({ twoReadings }) => !twoReadings)) ?? found[0] ?? {};
  if (!state) return [];
  const actions = eventsOf(history, "action").filter(({ action, seq }) => action !== "leave" && seq < state.seq);
  const restarted = eventsOf(history, "ready").filter(({ seq }) => seq < state.seq).length > 1;
  const earlier =
    states.some((one) => one.state.seq < state.seq) && restarted && actionsOf(history, "kill").length === 0;
  return violationFrom(
    found.flatMap(({ own }) => own),
    wording,
    [...actions.map(({ seq }) => seq), state.seq],
  ).map((violation) =>
    earlier && state.label === "restarted"
      ? { ...violation, observed: `After a restart: ${violation.observed} Before it, the state looked right.` }
      : violation,
  );
}

/** Each fault loses data in its own way, which takes its own fix. */
export function stateCause({ history }: Evidence): string {
  return history.label.fault ?? "plain";
}

/** The likely cause, from what the target went through, in words that fit its store. */
export function stateFix({ history, coverage, baseline }: Evidence): string {
  const did = (action: Parameters<typeof actionsOf>[1]): boolean => actionsOf(history, action).length > 0;
  const { acrossProcesses, overlap, steps, atomic, escaping } = adviceFor(baseline);
  if (history.label.control)
    return "It happens with no fault. Check that every path which answers with success has stored the call. If that is meant, set expect.model.";
  if (coverage.has("overlapped-across-processes")) return `Likely cause: ${acrossProcesses}`;
  if (coverage.has("overlapped")) return `Likely cause: read, modify, write with no lock around it. ${overlap}`;
  if (did("kill")) return `Likely cause: ${steps}, or after the reply. ${atomic}`;
  if (did("limit-files"))
    return `Likely cause: the store is emptied before the write that fails, or the error is swallowed. ${atomic}`;
  if (coverage.has("awkward-call-answered")) return `Likely cause: text goes into the store unescaped. ${escaping}`;
  return `Likely cause: the write is still under way when the call or the process ends. ${atomic}`;
}
