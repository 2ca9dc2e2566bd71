import type { Plan, Scenario } from "../model/plan.js";
import { isIsolated } from "../plan/plan.js";
import { Clients } from "../trial/clients.js";
import { defineFault } from "./fault.js";
import { interleaveCalls, mostCalls } from "./two-sessions/calls.js";
import { readPrivateState } from "./two-sessions/private-state.js";
import { interleaveRequests } from "./two-sessions/requests.js";
import { writeSharedState } from "./two-sessions/shared-state.js";

const WORKLOADS = {
  requests: interleaveRequests,
  calls: interleaveCalls,
  "shared-state": writeSharedState,
  "private-state": readPrivateState,
};

/** On real data, an approval of the default faults covers no call of this one. */
const mayCall = (plan: Plan, scenario?: Scenario): boolean =>
  scenario !== undefined && plan.target.url !== undefined && (isIsolated(plan) || plan.faults !== "default");

export const twoSessions = defineFault({
  name: "two-sessions",
  summary:
    "Two clients interleave requests with equal ids; one leaves; a third arrives. On scratch data, or when named, the same " +
    "with calls, and the state is read by each.",
  needs: ["http"],
  cases: [
    { variant: "requests", tool: "unused" },
    { variant: "calls", tool: "needed", when: mayCall, requires: ["overlapped"] },
    {
      variant: "shared-state",
      tool: "needed",
      when: (plan, scenario) => mayCall(plan, scenario) && !scenario?.expect.private,
      requires: ["overlapped", "state-read"],
    },
    {
      variant: "private-state",
      tool: "needed",
      when: (_, scenario) => scenario?.expect.private === true,
      requires: ["read-by-each-session"],
    },
  ],
  byDefault: "always",
  requires: ["sessions-interleaved", "session-after-end"],
  several: true,
  timing: true,
  sends: ({ isolated }) => mostCalls(isolated),
  setups: 3,
  skip(_, { readsOnly, writes }, variant) {
    if (variant !== "shared-state" || writes) return undefined;
    return `${readsOnly ? "The call does not write" : "Nothing shows a write"}, so the sessions' writes were not raced.`;
  },
  run: (trial, variant) => WORKLOADS[variant as keyof typeof WORKLOADS](trial, new Clients(trial)),
});
