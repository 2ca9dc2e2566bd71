import type { ConversationKey } from "../../../store/conversations.js";
import { Inbox } from "../../../store/inbox.js";
import { stringifyJson } from "../base/json.js";
import { UserError } from "../base/user-error.js";
import { CONVERSATION_VERSION, type InboxEntry, type Report, type Snapshot } from "../model/conversation.js";
import { readSettings } from "../project/settings.js";
import type { Redactor } from "../secrets/redactor.js";
import { storable } from "./storable.js";

export interface CapturePlace extends ConversationKey {
  storePath: string;
  redactor: Redactor;
}

let lastTime = 0;

/** Rises with every call in one process, so that its entries keep their order. */
export function captureTime(): number {
  lastTime = Math.max(lastTime + 0.001, performance.timeOrigin + performance.now(), Date.now());
  return lastTime;
}

/** The files are looked at around a turn, and after a command that may have failed. */
function needsSnapshot(report: Report): boolean {
  if (!("type" in report)) return true;
  return report.kind === "result" && report.type === "command" && report.outcome !== "ok" && !report.amends;
}

async function snapshotOf({ root, redactor }: CapturePlace): Promise<Snapshot | undefined> {
  try {
    const { sourceOfTruth } = readSettings(root);
    if (sourceOfTruth.length === 0) return undefined;
    return await (await import("./snapshot.js")).takeSnapshot(root, sourceOfTruth, redactor);
  } catch (error) {
    // `review` and `status` say what is wrong with the settings.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Redacts some reports and leaves them for the store. At a turn's end it also stores all that is waiting, if it can. */
export async function capture(place: CapturePlace, given: readonly Report[], time: number): Promise<void> {
  const { agent, session, root, storePath, redactor } = place;
  const reports = given.map((report) => storable(report, redactor));
  const last = reports.at(-1);
  if (!last) return;
  if (needsSnapshot(last)) last.snapshot = await snapshotOf(place);
  const entry: InboxEntry = { version: CONVERSATION_VERSION, agent, session, root, time, reports };
  new Inbox(storePath).put(time, stringifyJson(entry));
  if (last.kind === "turn-end") (await import("./take-in.js")).takeInIfFree(storePath);
}
