// On scratch data a call may fail for want of what was there before the recording. That is not the failure that was recorded.
import { maskVolatile } from "../../base/mask.js";
import { quote } from "../../base/quote.js";
import type { Workspace } from "../../project/workspace.js";
import { answerText } from "../../protocol/recorded-calls.js";
import { recordedCall } from "./plan.js";

/** Of the shorter text's words. Hosts put their own around a server's. */
const LEAST_SHARED = 0.6;
const IN_ANY = ["error", "mcp", "tool", "the"];

function wordsIn(text: string): Set<string> {
  const plain = maskVolatile(text.replace(/\\[nt]/g, " ").replace(/\S*[/\\]\w\S*/g, " "));
  return new Set(
    plain
      .toLowerCase()
      .match(/\p{L}{3,}/gu)
      ?.filter((word) => !IN_ANY.includes(word)),
  );
}

/** Why `error`, with which a recorded call failed when it was made again, is not the one that it had then. */
export function whyAnotherError(from: string, error: string, workspace: Workspace): string | undefined {
  const recorded = answerText(recordedCall(from, workspace));
  const [then, now] = [wordsIn(recorded), wordsIn(error)];
  if ([...now].filter((word) => then.has(word)).length >= LEAST_SHARED * Math.min(then.size, now.size))
    return undefined;
  return `That is another failure than the recorded one, ${quote(recorded, 300)}. The call may need data from before the recording: give its plan a setup or a target.template.`;
}
