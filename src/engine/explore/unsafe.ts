// A confined target can still signal this machine's processes, so a tool that may be meant for that is never called.
import { arrayOf } from "../base/json.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import { wordsOfName } from "../plan/draft/names.js";
import { namesOperation } from "./operations.js";
import { type Slot, slotsOf } from "./slots.js";

export const UNSAFE = "It may act on this machine's processes, which are not hidden from it, so it was not called.";

const kills = (name: unknown): boolean =>
  wordsOfName(String(name)).some((word) =>
    /^(p?kill|killall|terminate|signal|sig(kill|term|int|hup|stop)|shutdown|reboot|poweroff)$/.test(word),
  );

function aimsAtProcess({ name, rules }: Slot): boolean {
  const values = [...arrayOf(rules.enum), rules.const ?? ""];
  const words = wordsOfName(name).join(" ");
  return /\b(pids?|process ids?)\b/.test(words) || ((namesOperation(name) || kills(name)) && values.some(kills));
}

/** A name that sounds like reading excuses nothing. Only the tool's own promise does. */
export function actsOnProcesses(tool: ToolInfo): boolean {
  return !hint(tool, "readOnlyHint") && (kills(tool.name) || slotsOf(tool).some(aimsAtProcess));
}
