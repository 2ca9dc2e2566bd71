// For `ignores-cancel`: a write that the target began when it had read the cancel.

import { duration } from "../../base/quote.js";
import { actionsOf, type Call, callsOf, exchangesOf, type History } from "../../model/history.js";
import type { ApiUse } from "../../oracle/upstream/needs.js";
import { isIndirect } from "../../oracle/upstream/needs.js";
import { notesOf, requestsOf } from "../../oracle/upstream/requests.js";
import { shownRequest } from "./words.js";

/** A request that was on its way at the cancel has arrived by then. */
const ON_ITS_WAY_MS = 900;

export function writeAfterCancel(
  history: History,
  api: ApiUse | undefined,
): { observed: string; events: number[] } | undefined {
  const cancelled = callsOf(history).filter(({ attempts }) => attempts.length === 1 && attempts[0]?.cancelled);
  return api && cancelled.map((call) => writeAfterCancelOf(call, history, api)).find(Boolean);
}

export function writeAfterCancelOf(
  call: Call,
  history: History,
  { needs }: ApiUse,
): ReturnType<typeof writeAfterCancel> {
  const sent = call.attempts[0]?.seq ?? 0;
  const cancel = actionsOf(history, "cancel").find(({ seq }) => seq > sent);
  // Once a request that followed the cancel has been answered, the cancel has been read.
  const read = exchangesOf(history).find(({ request }) => cancel && request.seq > cancel.seq)?.responses[0];
  const requests = requestsOf(history, call);
  const held = requests.find(({ failure }) => failure);
  if (!cancel || !read || !held) return undefined;
  const ended = notesOf(history, "released", "aborted").find(({ request }) => request === held.seq);
  const write = requests.find(
    ({ seq, at, endpoint }) =>
      needs.some((need) => need.writes && !isIndirect(need) && !need.isAside && need.endpoint === endpoint) &&
      seq > read.seq &&
      ((ended !== undefined && ended.seq > cancel.seq && seq > ended.seq) || at - read.at > ON_ITS_WAY_MS),
  );
  return (
    write && {
      observed: `It sent ${shownRequest(write)} ${duration(write.at - cancel.at)} after the cancel, which it had read.`,
      events: [sent, held.seq, cancel.seq, ...(ended ? [ended.seq] : []), write.seq],
    }
  );
}
