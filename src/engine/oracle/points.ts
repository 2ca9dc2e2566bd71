// Where a target can be stopped, as its traced control shows.
import { quote } from "../base/quote.js";
import { actionsOf, eventsOf, type History } from "../model/history.js";
import {
  isSameStep,
  PHASES,
  type Phase,
  type Point,
  type Trace,
  type TracedStep,
  type TracingMethod,
} from "../model/step.js";
import type { StateSummary } from "../model/summary.js";

export interface Points {
  method: TracingMethod;
  /** For a kill: each leaves the disk, or a database, otherwise than the one before. */
  kill: Point[];
  /** For another call to come between: before each step of a call. */
  hold: Point[];
  /** For a signal, whose handler may commit what a kill would not: inside a transaction. */
  uncommitted: Point[];
  /** The call also writes in ways that its steps do not show. */
  partial: boolean;
}

/** A single step has no inside, so a call is then stopped at it. */
function pointsIn({ phase, steps, method }: Trace, isOnlyCall: boolean): Point[] {
  const between = steps.slice(1).map((before, index) => ({ after: steps[index], before }));
  const alone = method === "strace" ? { after: steps[0] } : { before: steps[0] };
  const all = between.length === 0 && steps.length > 0 && isOnlyCall ? [alone] : between;
  return all.map((point, index) => ({ phase, index: index + 1, ...point }));
}

/** Before each step. strace can wait only after one. */
export function holdsIn({ phase, steps, lastRead, method }: Trace): Point[] {
  return steps
    .map((before, index) => ({ phase, index: index + 1, after: steps[index - 1] ?? lastRead, before }))
    .filter(({ after }) => after || method !== "strace");
}

/** Around the steps that only some calls take, in the first call that takes any. */
function occasionalPoints(traces: readonly Trace[], usual: Trace): Point[] {
  const isUsual = (step: TracedStep | undefined): boolean => usual.steps.some((one) => isSameStep(step, one));
  const calls = traces.filter(({ phase }) => phase.endsWith("call"));
  const earlierCalls = calls.findIndex(({ phase, steps }) => phase === "later-call" && !steps.every(isUsual));
  const trace = calls[earlierCalls];
  return (trace ? pointsIn(trace, false) : [])
    .filter(({ after, before }) => !isUsual(after) || !isUsual(before))
    .map((point) => ({ ...point, earlierCalls }));
}

/** Absent where the control saw no step of the call. */
export function pointsOf(traced: History | undefined): Points | undefined {
  const traces = traced ? eventsOf(traced, "trace") : [];
  const of = (phase: Phase): Trace | undefined => traces.find((trace) => trace.phase === phase);
  const [first, later] = [of("first-call"), of("call")];
  const call = later?.steps.length ? later : first;
  if (!call?.steps.length) return undefined;
  // What a first call does just as later ones do is tried there, with earlier writes at stake.
  const isAlike =
    first?.steps.length === call.steps.length &&
    first.steps.every((step, index) => isSameStep(call.steps[index], step));
  const tried = PHASES.flatMap((phase) => (phase === "later-call" ? [] : (of(phase) ?? []))).filter(
    (one) => one === call || one !== first || !isAlike,
  );
  return {
    method: call.method,
    kill: [...tried.flatMap((trace) => pointsIn(trace, trace === call)), ...occasionalPoints(traces, call)],
    uncommitted: (call.uncommitted ?? []).map((before, index) => ({ phase: call.phase, index: index + 1, before })),
    hold: holdsIn(call),
    partial: call.partial,
  };
}

const TIMED = "timed";

/** Where a trial killed the target inside its work: a point by its number, any other moment by a name of its own. */
export function killsInside(history: History): string[] {
  return actionsOf(history, "kill").flatMap(({ seq, session }) => {
    const paused = eventsOf(history, "paused").find((one) => one.seq === seq - 1);
    if (paused?.phase) return `${paused.phase} ${paused.index}`;
    const isInside = paused ?? eventsOf(history, "change").find((one) => one.session === session);
    return isInside ? `${TIMED} ${history.dir} ${seq}` : [];
  });
}

/** Whether these kills fell at every point there is: all the steps were seen, and no call took others than the rest. */
export function leavesNoPoint(killedAt: ReadonlySet<string>, points: Points | undefined): boolean {
  const isTried = ({ phase, index }: Point): boolean => phase !== "later-call" && killedAt.has(`${phase} ${index}`);
  return points?.partial === false && points.kill.every(isTried);
}

export function summarizeKills(killedAt: ReadonlySet<string>, points: Points | undefined): StateSummary["kills"] {
  if (killedAt.size === 0) return undefined;
  const tried = [...killedAt].filter((place) => !place.startsWith(TIMED)).length;
  return points ? { by: points.method, tried, of: points.kill.length } : { by: "timing", tried: killedAt.size };
}

const ordinal = (n: number): string =>
  `${n}${(n % 100 > 10 && n % 100 < 14 ? "" : ["", "st", "nd", "rd"][n % 10]) || "th"}`;

function stepText({ operation, name, to, nth, changed, existed }: TracedStep): string {
  const file = quote(name, 80);
  const texts: Record<TracedStep["operation"], string> = {
    read: `read ${file}`,
    open: `${existed ? "emptied" : "created"} ${file}`,
    write: `wrote ${file}`,
    truncate: `truncated ${file}`,
    rename: `renamed ${file} to ${quote(to ?? "a file outside {{dir}}", 80)}`,
    remove: `removed ${file}`,
    mkdir: `made the folder ${file}`,
    link: `made the link ${file}`,
    run: `ran its ${ordinal(nth)} ${file}${changed.length > 0 ? ` on ${quote(changed.toSorted()[0] ?? "", 80)}` : ""}`,
    send: `made its ${ordinal(nth)} send, to ${file}`,
  };
  return texts[operation];
}

const WHEN: Record<Phase, string> = {
  "first-start": "in its first start, ",
  "first-call": "in its first call, ",
  call: "",
  "later-call": "in a later call, ",
  exit: "as it shut down, ",
  restart: "as it started again, ",
  sigterm: "as it shut down on SIGTERM, ",
};

/** As in: after it renamed "a" to "b", before it wrote "c". */
export function pointText({ phase, after, before }: Omit<Point, "index">): string {
  const parts = [after && `after it ${stepText(after)}`, before && `before it ${stepText(before)}`];
  return `${WHEN[phase]}${parts.filter(Boolean).join(", ")}`;
}
