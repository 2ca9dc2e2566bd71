// When a fault first acted, from the history alone. What the target did before that is no answer to it.
import { type Attempt, eventsOf, type History, observation, setupOf, succeeded } from "../model/history.js";
import { isResponse } from "../model/mcp.js";

const attemptsIn = ({ calls }: History): Attempt[] => calls.flatMap(({ attempts }) => attempts);

/** Whether the trial got past what comes before any workload: the list of tools, the setup and the first reading. */
function wasPrepared(history: History): boolean {
  const { scenario, serverInfo } = history;
  if (observation(history, "before")) return true;
  if (serverInfo?.listProblem || scenario?.observe?.tool || scenario?.observe?.resource) return false;
  const setup = setupOf(history).slice(0, scenario?.setup.length);
  return setup.every(({ attempts }) => attempts.some(succeeded));
}

/** The target's first request of its own, as a message or inside a reply. A ping is always answered. */
export function firstRequestOfTarget(history: History): number | undefined {
  const asked = eventsOf(history, "received").find(
    ({ message }) => !isResponse(message) && message.id !== undefined && message.method !== "ping",
  );
  const inline = attemptsIn(history).find(({ reply }) => reply?.result?.resultType === "input_required");
  return asked?.seq ?? inline?.reply?.seq;
}

const ACTS = {
  workload: (history: History): number | undefined => (wasPrepared(history) ? 0 : undefined),
  damage: (history: History): number | undefined => eventsOf(history, "damage")[0]?.seq,
  "changed-call": ({ calls }: History): number | undefined => calls.find(({ mutation }) => mutation)?.attempts[0]?.seq,
  "ignored-request": firstRequestOfTarget,
} as const;

export type Act = keyof typeof ACTS;

/** Every event with a higher number came after the act. */
export function actedAt(history: History, act: Act = "workload"): number {
  return ACTS[act](history) ?? Number.POSITIVE_INFINITY;
}
