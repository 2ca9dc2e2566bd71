import type { Violation } from "../model/finding.js";
import { eventsOf, framesOf } from "../model/history.js";
import type { Assessment, Deviation } from "../oracle/assess.js";
import type { Evidence } from "./evidence.js";

/** The first deviation of one kind among a trial's readings, with the events that prove it. */
export function firstDeviation(
  { states, history }: Evidence,
  kind: Exclude<keyof Assessment, "unsure">,
): Pick<Violation, "expected" | "observed" | "events"> | undefined {
  const found = states.find(({ assessment }) => assessment[kind]);
  if (!found) return undefined;
  const { expected, observed, calls } = found.assessment[kind] as Deviation;
  const actions = eventsOf(history, "action").filter(({ action, seq }) => action !== "leave" && seq < found.state.seq);
  return { expected, observed, events: [...framesOf(calls), ...actions.map(({ seq }) => seq), found.state.seq] };
}

/** Each fault loses data in its own way, which takes its own fix. */
export function stateCause({ history }: Evidence): string {
  return history.label.fault ?? "plain";
}

const ATOMIC =
  "Write the whole change to a temporary file and rename it over the old one, or use a transaction; reply only after that.";

const FIXES: Record<string, string> = {
  race: "Likely cause: read, modify, write with no lock around it. Queue the writes, or use a transaction.",
  "two-processes":
    "Likely cause: each process writes back its own copy. Lock the file across processes and read it again inside the lock.",
  kill: `Likely cause: the store is overwritten in place, in several steps, or after the reply. ${ATOMIC}`,
  "disk-full": `Likely cause: the store is emptied before the write that fails, or the error is swallowed. ${ATOMIC}`,
  "awkward-text": "Likely cause: text goes into the store unescaped. Use the format's own encoder.",
};

export function stateFix({ history }: Evidence): string {
  return (
    FIXES[history.label.fault ?? ""] ??
    `Likely cause: the write is still under way when the call or the process ends. ${ATOMIC}`
  );
}
