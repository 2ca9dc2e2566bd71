// Faults in what the server says of itself, in `initialize` or `server/discover`.
import type { JsonObject } from "../../base/json.js";
import { OPENINGS, withResult } from "../../protocol/messages.js";
import type { ClientFault } from "./fault.js";

const NO_SUCH_REVISION = "1999-01-01";

function openingFault(name: string, summary: string, fields: (request: JsonObject) => JsonObject): ClientFault {
  return {
    name,
    summary,
    methods: OPENINGS,
    takes: [],
    arm: () => ({
      reply(reply, context) {
        if (!reply.result) return context.send(reply);
        context.fire();
        context.send(withResult(reply, fields(context.request)));
      },
    }),
  };
}

export const versionMismatch = openingFault(
  "version-mismatch",
  "The server offers only a revision that does not exist.",
  ({ method }) =>
    method === "initialize" ? { protocolVersion: NO_SUCH_REVISION } : { supportedVersions: [NO_SUCH_REVISION] },
);

export const capabilityMismatch = openingFault(
  "capability-mismatch",
  "The server declares no capabilities, though it has them.",
  () => ({
    capabilities: {},
  }),
);
