import { Skipped } from "../model/event.js";
import { eventsOf } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { isIsolated } from "../plan/plan.js";
import { Clients } from "../trial/clients.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";
import { textsIn } from "./longer-text.js";
import { keepsWhatItIsSent, MOST_PADDED_CALLS, notPadded, soakPadded } from "./soak/padded.js";
import { repeat } from "./soak/repeat.js";

const CALLS = 1000;
const SESSIONS = { planned: 40, most: 300 };

const overHttp = ({ target }: Plan): boolean => target.url !== undefined;

export const soak = defineFault({
  name: "soak",
  summary:
    "Up to a thousand calls in series, with its memory, children and descriptors counted. On scratch data, again with 128 KiB " +
    "of padding in each. Over HTTP, also up to 300 sessions that open and end, on scratch data with a call in each.",
  needs: ["process"],
  cases: [
    { tool: "needed" },
    { variant: "padded", tool: "needed", when: (plan, scenario) => scenario !== undefined && isIsolated(plan) },
    {
      variant: "sessions",
      tool: "used",
      when: (plan) => overHttp(plan) && isIsolated(plan),
      requires: ["session-after-end"],
    },
    {
      variant: "sessions",
      tool: "unused",
      when: (plan) => overHttp(plan) && !isIsolated(plan),
      requires: ["session-after-end"],
    },
  ],
  byDefault: "never",
  // The series shows whether the state keeps all that it is sent.
  several: true,
  requires: ["memory-sampled", "resources-counted"],
  sends: ({ isolated }) => (isolated ? MOST_PADDED_CALLS : CALLS),
  setups: 1 + SESSIONS.most,
  skip({ call }, baseline, variant) {
    if (variant !== "padded") return undefined;
    if (textsIn(call.arguments).length === 0) return notPadded("the call has no text.");
    const isInMemory = keepsWhatItIsSent(baseline) && !baseline.durability?.durable;
    return isInMemory ? notPadded("it may keep them all in memory, as its data.") : undefined;
  },
  run: (trial, variant) =>
    (variant === "padded" ? soakPadded : variant === "sessions" ? soakSessions : soakCalls)(trial),
});

async function soakCalls(trial: Trial): Promise<void> {
  const made = await repeat(trial, { planned: CALLS, most: CALLS, step: () => trial.call() });
  trial.fired(`${made} calls were made.`);
}

async function soakSessions(trial: Trial): Promise<void> {
  const { history } = trial;
  const clients = new Clients(trial);
  const step = async (): Promise<void> => {
    const session = await clients.join();
    if (history.scenario) await clients.callWithSetup(session);
    await clients.disconnect(session);
    clients.use(clients.first);
    const goodbye = eventsOf(history, "http").findLast(({ purpose }) => purpose === "terminate");
    if (goodbye && goodbye.status >= 300)
      throw new Skipped(`Sessions were not counted: the server does not let a client end its own (${goodbye.status}).`);
  };
  const made = await repeat(trial, { ...SESSIONS, bySession: true, step });
  trial.fired(`${made} sessions were opened and ended.`);
}
