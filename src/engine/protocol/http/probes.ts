// What faults can do to an HTTP session outside its conversation.
import { stringOf } from "../../base/json.js";
import { messageOf } from "../../base/user-error.js";
import { within } from "../../base/wait.js";
import { Inconclusive } from "../../model/event.js";
import type { Request } from "../peer.js";
import type { Session } from "../session.js";
import { HttpLinkBase } from "./base-link.js";

const BRIEF_MS = 500;

/** Cuts a request's stream as its response begins. Call it in the turn that sent the request. */
export async function cutStream(
  session: Session,
  request: Pick<Request, "id" | "abandon" | "answer">,
): Promise<boolean> {
  const { link } = session.peer;
  if (!(link instanceof HttpLinkBase)) return false;
  const cutting = link.cutAtResponse(request.id).then(() => {
    request.abandon();
    session.act("cut-stream", stringOf(request.id));
    return true;
  });
  // On the older transport the reply can overtake the response to the POST.
  const wasCut = await Promise.race([cutting, request.answer.then(() => within(cutting, BRIEF_MS))]);
  // There, too, the one stream is the session.
  if (wasCut && !session.http) await session.reconnect();
  return wasCut === true;
}

/** Lists the tools with some headers changed. Only the status is recorded, under `purpose`. */
export async function probe(
  session: Session,
  purpose: string,
  headers: Record<string, string | undefined>,
): Promise<void> {
  if (session.http) await statusOf(session, session.http.probe(purpose, session.peer.compose("tools/list"), headers));
}

/** The status of an exchange, within the plan's limit. */
export async function statusOf({ tree, options }: Session, exchange: Promise<number>): Promise<number> {
  const failed = async (error: unknown): Promise<never> => {
    // If the request killed it, the exit should be in the history.
    await tree?.ended(BRIEF_MS);
    throw new Inconclusive(`An HTTP request failed: ${messageOf(error)}`);
  };
  const status = await within(exchange.catch(failed), options.timeoutMs, options.signal);
  if (status === undefined) throw new Inconclusive("An HTTP request got no response in time.");
  return status;
}
