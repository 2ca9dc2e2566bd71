import type { Define } from "../define.js";
import { defineAgents } from "./agents.js";
import { defineContracts } from "./contracts.js";
import { defineEvidence } from "./evidence.js";
import { defineInvestigation } from "./investigation.js";
import { defineRegressions } from "./regressions.js";
import { defineTesting } from "./testing.js";
import { defineTraffic } from "./traffic.js";

/** The commands by job, as `--help` lists them. A group's file has their flags; each is run by its file in commands/. */
export const GROUPS: ReadonlyArray<{ heading: string; defineCommands(define: Define): void }> = [
  { heading: "Test a server:", defineCommands: defineTesting },
  { heading: "Keep a bug fixed:", defineCommands: defineRegressions },
  { heading: "Investigate a failure:", defineCommands: defineInvestigation },
  { heading: "Capture and review an agent's work:", defineCommands: defineAgents },
  { heading: "Record traffic and test a client:", defineCommands: defineTraffic },
  { heading: "Watch a server's contract:", defineCommands: defineContracts },
  { heading: "Report and manage evidence:", defineCommands: defineEvidence },
];
