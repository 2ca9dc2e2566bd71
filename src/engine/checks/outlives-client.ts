import { duration, named } from "../base/quote.js";
import { eventsOf } from "../model/history.js";
import { defineCheck } from "./check.js";

export const outlivesClient = defineCheck({
  name: "outlives-client",
  summary:
    "It, or a child of it, is still running 5 s (`limits.exitMs`) after its client has gone, less the time that it waited for a core. A warning, with no such wait, while a request of its own is pending.",
  namesFault: true,
  find({ history, baseline }) {
    return eventsOf(history, "linger")
      .filter((linger) => linger.processes.length > 0)
      .slice(0, 1)
      .map((linger) => {
        const left = eventsOf(history, "action").filter(
          ({ session, seq }) => session === linger.session && seq < linger.seq,
        );
        // Finishing a long call that it was given is not staying for ever.
        const busy =
          baseline.callMs > linger.ms / 2 &&
          history.calls.some(({ attempts }) => attempts.some(({ reply, cancelled }) => cancelled || !reply));
        const excuse = linger.ownRequestPending ? "own-request" : busy ? "busy" : undefined;
        return {
          level: excuse ? "warning" : "error",
          cause: excuse ?? "stays",
          scope: "target",
          summary: `The target stays after its client has gone${excuse === "busy" ? ", to finish a call" : excuse ? ", while its own request is pending" : ""}.`,
          expected: "It exits, with its children, when its input closes.",
          observed: `Still running after ${duration(linger.ms)}: ${linger.processes.slice(0, 5).map(named).join(", ")}.`,
          basis: "Practice: a host that is killed sends no signal, so each session leaves an orphan.",
          fix: "On the end of stdin, clear timers, end children and pending requests, and exit. If it needs longer, raise limits.exitMs.",
          events: [...left.slice(-2), linger].map(({ seq }) => seq),
        };
      });
  },
});
