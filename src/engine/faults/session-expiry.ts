import { Skipped } from "../model/event.js";
import { probe, statusOf } from "../protocol/http/probes.js";
import { defineFault } from "./fault.js";

export const sessionExpiry = defineFault({
  name: "session-expiry",
  summary: "A terminated session is used again; and the server restarts under a live one.",
  needs: ["streamable-http"],
  cases: ["terminated", "restarted"].map((variant) => ({ variant, tool: "unused" })),
  byDefault: "always",
  requires: ["probed"],
  sends: () => 0,
  async run(trial, variant) {
    const { http, tree } = trial.session;
    const sessionId = http?.sessionId;
    if (!http || !sessionId) throw new Skipped("The server keeps no sessions.");
    if (variant === "terminated") {
      const status = await statusOf(trial.session, http.terminate());
      if (status >= 300) throw new Skipped(`The server does not let a client end its session (${status}).`);
    } else {
      if (!tree) throw new Skipped("Shakedown did not start this server, so it cannot restart it.");
      // The client must not say goodbye: its session is to be live when the server goes.
      http.sessionId = undefined;
      await trial.restart();
    }
    await probe(trial.session, `${variant}-session`, { "mcp-session-id": sessionId });
    trial.fired(
      `A request was sent in a session that was ${variant === "terminated" ? "terminated" : "live before the restart"}.`,
    );
  },
});
