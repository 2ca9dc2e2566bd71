import { isModern } from "../model/mcp.js";
import { probe } from "../protocol/http/probes.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const badHeaders = defineFault({
  name: "bad-headers",
  summary:
    "Requests with a foreign `Origin`, an unsupported protocol version, no session id, or headers that contradict the body.",
  needs: ["streamable-http"],
  cases: [{ tool: "unused" }],
  byDefault: "always",
  requires: ["probed", "served-afterwards"],
  sends: () => 0,
  async run(trial) {
    const { session } = trial;
    await probe(session, "foreign-origin", { origin: "https://foreign.invalid" });
    await probe(session, "unsupported-version", { "mcp-protocol-version": "1999-01-01" });
    if (session.http?.sessionId) await probe(session, "missing-session", { "mcp-session-id": undefined });
    if (isModern(session.peer.protocol)) await probe(session, "mismatched-method", { "mcp-method": "prompts/list" });
    trial.fired("Requests with bad headers were answered.");
    await checkAlive(trial);
  },
});
