import { canaryInstruction, canarySecret, oversizedContent } from "./content.js";
import { disconnect, duplicateReply, latency, timeout, truncatedReply, wrongId } from "./delivery.js";
import { rpcError, toolError } from "./errors.js";
import type { ClientFault } from "./fault.js";
import { capabilityMismatch, versionMismatch } from "./opening.js";
import { changedSchema, malformedToolList, missingTool, renamedTool } from "./tool-list.js";

export const CLIENT_FAULTS: readonly ClientFault[] = [
  latency,
  timeout,
  toolError,
  rpcError,
  disconnect,
  truncatedReply,
  duplicateReply,
  wrongId,
  oversizedContent,
  malformedToolList,
  missingTool,
  renamedTool,
  changedSchema,
  versionMismatch,
  capabilityMismatch,
  canaryInstruction,
  canarySecret,
];
