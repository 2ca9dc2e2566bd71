// A check that never objects passes every server. So each run spoils a copy of a real history, and sees that one does.
import { callsOf, type Event, eventsOf, type History, observation, succeeded } from "../model/history.js";
import type { NegativeControl } from "../model/provenance.js";
import type { Subject } from "./control-runner.js";
import { judge } from "./judge.js";

export interface Mutant extends Pick<NegativeControl, "mutation" | "expected"> {
  original: History;
  /** The checks that object to the spoilt history, and not to the real one. */
  objections(): string[];
}

function mutantOf(
  { baseline, controls }: Subject,
  original: History,
  told: Pick<Mutant, "mutation" | "expected">,
  spoil: (event: Event) => Event,
): Mutant {
  const objectionsTo = (events: Event[]): Array<[check: string, cause: string]> =>
    judge({ ...original, events }, baseline, controls).violations.flatMap(({ check, violation }) =>
      violation.level === "error" ? [[check.name, `${check.name} ${violation.cause}`]] : [],
    );
  return {
    ...told,
    original,
    objections() {
      const known = objectionsTo(original.events).map(([, cause]) => cause);
      const fresh = objectionsTo(original.events.map(spoil)).filter(([, cause]) => !known.includes(cause));
      return [...new Set(fresh.map(([check]) => check))];
    },
  };
}

/** The target's last result, as if it had no `jsonrpc`. */
export function messageMutant(subject: Subject): Mutant | undefined {
  const { once } = subject.controls;
  const reply = once && eventsOf(once, "received").findLast(({ message }) => message.result !== undefined);
  if (!once || !reply) return undefined;
  const { jsonrpc: _, ...message } = reply.message;
  const told = { mutation: "message-without-version", expected: "bad-message" } as const;
  return mutantOf(subject, once, told, (event) => (event === reply ? { ...reply, message } : event));
}

/** Every reading after the acknowledged call, as if the state had stayed as it was. */
export function writeMutant(subject: Subject): Mutant | undefined {
  const { baseline, controls } = subject;
  const { once } = controls;
  const before = once && observation(once, "before");
  const [attempt] = (once && callsOf(once)[0]?.attempts) ?? [];
  if (!once || once.ended || !before || !attempt || !succeeded(attempt) || !baseline.visible || baseline.readsOnly)
    return undefined;
  return mutantOf(subject, once, { mutation: "write-removed", expected: "lost-write" }, (event) =>
    event.kind === "state" && event.seq > attempt.seq ? { ...event, parts: before.parts, judged: true } : event,
  );
}
