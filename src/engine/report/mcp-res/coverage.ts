// Which of the format's fourteen surfaces a run watched.
import type { Seen } from "./operations.js";
import { SURFACES, type Surface } from "./schema.js";
import type { ToldRun } from "./told-run.js";

/** How it was watched, and the observation that shows it. Without that observation, it was not. */
type Watch = [status: Surface["status"], observation?: string];

export function surfacesOf({ section, row }: ToldRun, observations: readonly Seen[]): Surface[] {
  const isStdio = section.transport === "stdio";
  const none: Watch = ["NOT_APPLICABLE"];
  // Of HTTP, the messages and statuses are kept, and not the bytes.
  const http: Watch = isStdio ? none : ["OBSERVED_INDIRECTLY", "protocol"];
  const watches: Record<Surface["surface"], Watch> = {
    MCP_WIRE_MESSAGES: ["INSTRUMENTED", "protocol"],
    RAW_HTTP_REQUESTS: http,
    RAW_HTTP_RESPONSES: http,
    STDIO_INPUT_OUTPUT: isStdio ? ["INSTRUMENTED", "protocol"] : none,
    CHILD_PROCESS_LIFECYCLE: ["INSTRUMENTED", "process"],
    TRANSPORT_DISCONNECTS: ["INSTRUMENTED", "protocol"],
    RETRIES: ["INSTRUMENTED", "protocol"],
    FILESYSTEM_OUTPUTS: ["INSTRUMENTED", "files"],
    CLEANUP: ["INSTRUMENTED", "cleanup"],
    GENERATED_REGRESSION_EXECUTION: row.kind === "regression" ? ["INSTRUMENTED", "regression"] : none,
    AUTHORIZATION_REDIRECTS: isStdio ? none : ["UNINSTRUMENTED"],
    TOKEN_ENDPOINT: isStdio ? none : ["UNINSTRUMENTED"],
    CACHE_BEHAVIOR: ["UNINSTRUMENTED"],
    SOURCE_EVIDENCE: ["INSTRUMENTED", "protocol"],
  };
  return SURFACES.map((surface) => {
    const [status, name] = watches[surface];
    const isSeen = observations.some((one) => one.name === name);
    return {
      surface,
      required: ["MCP_WIRE_MESSAGES", "CHILD_PROCESS_LIFECYCLE", "CLEANUP"].includes(surface),
      status: name && !isSeen ? "UNINSTRUMENTED" : status,
      observationRefs: isSeen ? [`obs-${name}`] : [],
    };
  });
}
