import type { JsonObject } from "../../base/json.js";
import type { Report } from "../../model/conversation.js";

/** A host whose hooks can be captured. */
export interface HookHost {
  /** As it is typed. */
  name: string;
  /** Its name among the hosts of `project/config`. */
  title: string;
  /** Where its hooks are, from the project root. */
  file: string;
  /** What that file holds before it has any hook. */
  empty?: JsonObject;
  /** For each event, the entry that runs `command`. */
  entries(command: string, options: { prompts: boolean }): Record<string, JsonObject>;
  /** What its user must still do, or know, once the hooks are in the file. */
  advice: string;
  /** What a payload tells, not yet redacted or cut. Paths are as the host gave them. */
  read(payload: JsonObject): Report[];
}

/** Long enough for a turn's end in a large project on a busy machine. */
export const HOOK_SECONDS = 20;

/** The entries of hosts that group their hooks under a matcher. `matchers` has one for each event. */
export function groupedEntries(
  matchers: Record<string, string | undefined>,
  command: string,
  timeout: number,
): Record<string, JsonObject> {
  const hooks = [{ type: "command", command, timeout }];
  return Object.fromEntries(
    Object.entries(matchers).map(([event, matcher]) => [event, matcher ? { matcher, hooks } : { hooks }]),
  );
}
